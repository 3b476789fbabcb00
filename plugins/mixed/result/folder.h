/* Telling a result folder from other folders. */
#ifndef RESULT_FOLDER_H
#define RESULT_FOLDER_H

#include <moeflow/sdk/general/call.h>

/* True when moeflow wrote the folder, and the profile that it read does not lie inside. */
bool is_result_folder(mf_context *ctx, const char *folder);

#endif
