#ifndef SELECT_OPTIONS_H
#define SELECT_OPTIONS_H

#include <moeflow/sdk/general/call.h>

/* Checks the options and publishes them as the table `selection`. */
mf_status publish_selection(mf_context *ctx);

#endif
