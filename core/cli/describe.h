/* What components declare, for people and for programs. */
#ifndef CORE_CLI_DESCRIBE_H
#define CORE_CLI_DESCRIBE_H

#include "host/registry.h"

void describe_as_text(mf_buffer *out, const registered_component *entry);
void describe_as_json(mf_buffer *out, const registered_component *entry);

#endif
