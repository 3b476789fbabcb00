/* `extends:` builds a pipeline on another one. */
#ifndef CORE_PIPELINE_EXTENDS_H
#define CORE_PIPELINE_EXTENDS_H

#include <moeflow/sdk/general/call.h>

/* `own` on top of `base`. Its mappers, analyzers and plugin folders follow those of `base`, or
 * replace the one of the same name; its other keys replace those of `base`. Of the params of
 * `base`, those stay that the result uses. */
const mf_node *extends_merge(mf_context *ctx, const mf_node *base, const mf_node *own);

#endif
