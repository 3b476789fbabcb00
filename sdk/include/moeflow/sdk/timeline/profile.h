/* Operator profiles: YAML files that tell analyzers what a trace's names mean. */
#ifndef MOEFLOW_SDK_PROFILE_H
#define MOEFLOW_SDK_PROFILE_H

#include <moeflow/sdk/general/text.h>

MF_BEGIN_DECLS

typedef MF_VECTOR(const mf_node *) mf_profiles;

/* Loading. The search path is MOEFLOW_PROFILE_PATH (folders separated by colons), then
 * moeflow/profiles in the user's configuration folder, then the shipped profiles. */

mf_texts mf_profile_folders(mf_context *ctx);
/* The file of each profile on the search path, by name; an earlier folder hides a later one. */
mf_texts mf_profile_files(mf_context *ctx);
/* `which` holds a name or a file. The result has `extends` applied, and always a `name`. */
mf_status mf_profile_load(mf_context *ctx, const mf_node *which, const mf_node **profile);
mf_status mf_profile_load_named(mf_context *ctx, const char *name_or_file, const mf_node **profile);
/* `changes` over `base`: maps merge key by key, and lists of maps that all have an `id` merge by
 * it. Any other value replaces, and null removes. */
const mf_node *mf_profile_merge(mf_context *ctx, const mf_node *base, const mf_node *changes);
const char *mf_profile_name(const mf_node *profile);

/* The profiles of a run, as the phase-map mapper published them. */

/* Made in `prepare`: the profiles that a source may get. */
extern const mf_table_decl mf_profile_nodes_table;
/* One row per source: the profile that it got. List it among the needs to use `mf_profile`. */
extern const mf_table_decl mf_profile_table;

void mf_profile_publish(mf_context *ctx, const mf_node *profile);
/* For the `prepare` of later steps, to validate their keys and ask for args. */
mf_profiles mf_profile_candidates(mf_context *ctx);
/* A candidate, or NULL. */
const mf_node *mf_profile_candidate(mf_context *ctx, const char *name);
/* The profile of the call's source; in the cross stage, of the first source. NULL for none. */
const mf_node *mf_profile(mf_context *ctx);
/* The distinct profiles that sources got, in source order. */
mf_profiles mf_profiles_in_use(mf_context *ctx);

/* What the time of a phase's own is, apart from the spans inside it. */
typedef enum mf_role {
    MF_ROLE_WORK = 0,
    MF_ROLE_WAIT = 1,
    MF_ROLE_MIXED = 2,    /* work with unlabelled polling in it */
    MF_ROLE_CONTAINER = 3 /* time that no label explains */
} mf_role;
#define MF_ROLE_COUNT 4

/* From the profile's `roles`. Else wait and container categories keep their role, and the rest
 * is work. */
mf_role mf_profile_role(const mf_node *profile, const char *phase, const char *category);
const char *mf_role_name(mf_role role);
/* Whether a phase or list of phases has `phase`. A final * stands for any ending. */
bool mf_phases_include(const mf_node *phases, const char *phase);
/* Fails unless `phases` is NULL, or names only phases that the profile has. A profile that takes
 * its phases from elsewhere may name any. */
mf_status mf_profile_check_phases(mf_context *ctx, const mf_node *profile, const mf_node *phases);
/* The same for the key of `entry`. */
mf_status mf_profile_check_phase_key(mf_context *ctx, const mf_node *profile, const mf_node *entry);

MF_END_DECLS

#endif
