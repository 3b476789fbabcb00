/* Walks a JSON file of any size through a window. After a fault nothing more is read, so loops need
 * no checks. */
#ifndef GPU_TRACERS_JSON_CURSOR_H
#define GPU_TRACERS_JSON_CURSOR_H

#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/general/stream.h>

/* A larger value can be walked, but not taken whole. */
#define CURSOR_MAX_VALUE_BYTES ((size_t)64 << 20)

typedef struct json_cursor {
    mf_stream *stream;
    mf_buffer window;
    mf_json_scanner scanner;
    uint64_t window_offset_bytes;
    bool is_at_end;
    mf_json_result fault; /* MF_JSON_INCOMPLETE for a file that is cut, or a value past the limit */
} json_cursor;

mf_status cursor_open(mf_context *ctx, const char *path, json_cursor *self);
uint64_t cursor_offset_bytes(const json_cursor *self);

/* for (bool is_first = true; cursor_next_key(cursor, &is_first, &key);) take or skip the value.
 * What is read stays valid until the cursor next moves. */
bool cursor_next_key(json_cursor *self, bool *is_first, mf_json_value *key);
bool cursor_next_item(json_cursor *self, bool *is_first);
/* Absent after a fault. */
mf_json_value cursor_take(json_cursor *self);
void cursor_skip(json_cursor *self);

#endif
