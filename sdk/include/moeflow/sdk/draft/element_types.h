/* The types of tensor elements, as profilers name them. */
#ifndef MOEFLOW_SDK_DRAFT_ELEMENT_TYPES_H
#define MOEFLOW_SDK_DRAFT_ELEMENT_TYPES_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* Of PyTorch's "BFloat16", its "c10::BFloat16" and "long int", and HCCL's "BFP16", in any letter
 * case. 0 for a name that is unknown, or of less than a byte. */
int64_t mf_element_bytes(const char *type);

MF_END_DECLS

#endif
