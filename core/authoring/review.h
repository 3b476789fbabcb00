/* What the loader lets pass in a declaration, but users would stumble over. */
#ifndef CORE_AUTHORING_REVIEW_H
#define CORE_AUTHORING_REVIEW_H

#include "host/registry.h"

/* Adds a cause for each fault of the components that the user's file holds. */
mf_status review_declarations(mf_context *ctx, const registry *plugins);

#endif
