#ifndef PROFILES_DRAFT_CORES_H
#define PROFILES_DRAFT_CORES_H

#include <moeflow/sdk/general/text.h>

/* Puts the `cores:` of a draft. `known` is that of the profile that the survey ran under. */
void put_draft_cores(mf_buffer *out, const mf_table *cores, const mf_node *known);

#endif
