#ifndef PROFILES_COMPONENTS_H
#define PROFILES_COMPONENTS_H

#include <moeflow/plugin.h>

extern const mf_component survey_of_source, coverage_in_source, coverage_across_sources;

/* The actions of the emitter. */
mf_status print_profile_list(mf_context *ctx);
mf_status print_profile(mf_context *ctx);
mf_status print_draft(mf_context *ctx);
mf_status print_coverage(mf_context *ctx);

#endif
