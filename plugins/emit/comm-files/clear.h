/* --clear: removing the sqlite folders of a profile. */
#ifndef MOEFLOW_COMM_FILES_CLEAR_H
#define MOEFLOW_COMM_FILES_CLEAR_H

#include <moeflow/sdk/vendor/ascend.h>

/* Removes <sub>/sqlite for the subfolders of the PROF_* folder, or that of a device folder. No link
 * is followed, except within the paths that `named` lists. */
mf_status clear_profile(mf_context *ctx, const mf_ascend_profile *profile, const mf_node *named);

#endif
