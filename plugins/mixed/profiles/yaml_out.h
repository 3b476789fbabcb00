/* Writing YAML that reads back as it was. */
#ifndef PROFILES_YAML_OUT_H
#define PROFILES_YAML_OUT_H

#include <moeflow/sdk/general/text.h>

/* A key or a value on one line, quoted unless it is a plain word. */
void put_yaml_text(mf_buffer *out, const char *text);
/* "key: value" and its line end, indented by `depth` levels. */
void put_yaml_entry(mf_buffer *out, const mf_node *entry, int depth);
/* A value on one line. */
void put_yaml_flow(mf_buffer *out, const mf_node *node);

/* The length of the character at `at` if YAML allows it only as an escape, else 0. */
size_t yaml_special_size(const char *at);

#endif
