/* Named texts that ride in a table beside the others of a partial. A name may repeat. */
#ifndef CORE_SCALE_NOTES_H
#define CORE_SCALE_NOTES_H

#include "host/store.h"

void notes_add(mf_context *ctx, store *tables, const char *name, const char *text);
void notes_add_number(mf_context *ctx, store *tables, const char *name, uint64_t number);

mf_texts notes_all(mf_context *ctx, const store *tables, const char *name);
/* The first of that name; "" or 0 when there is none. */
const char *notes_text(mf_context *ctx, const store *tables, const char *name);
uint64_t notes_number(mf_context *ctx, const store *tables, const char *name);

void notes_remove(store *tables);

#endif
