/* Everyday services of a component call: memory, strings, messages and options. */
#ifndef MOEFLOW_SDK_CALL_H
#define MOEFLOW_SDK_CALL_H

#include <moeflow/plugin.h>
#include <stdarg.h>
#include <stdbool.h>

#ifdef __cplusplus
#define MF_BEGIN_DECLS extern "C" {
#define MF_END_DECLS }
#else
#define MF_BEGIN_DECLS
#define MF_END_DECLS
#endif

#define MF_PRINTF(format_index, first_index)                                                       \
    __attribute__((format(printf, format_index, first_index)))
#define MF_NONNULL_RESULT __attribute__((returns_nonnull))
#define MF_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MF_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for comparison functions. */
#define MF_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Returns from the calling function unless `call` gives MF_OK. */
#define MF_TRY(call)                                                                               \
    do {                                                                                           \
        const mf_status mf_try_status = (call);                                                    \
        if (mf_try_status != MF_OK)                                                                \
            return mf_try_status;                                                                  \
    } while (0)

MF_BEGIN_DECLS

/* Memory is the call's: it needs no check and no clean-up. Free large blocks early to keep the
 * peak low. `mf_alloc` zeroes; `mf_realloc` does not. */
MF_NONNULL_RESULT void *mf_alloc(mf_context *ctx, size_t count, size_t item_size_bytes);
MF_NONNULL_RESULT void *mf_realloc(mf_context *ctx, void *block, size_t count,
                                   size_t item_size_bytes);
void mf_free(mf_context *ctx, void *block);
#define MF_NEW(ctx, type, count) ((type *)mf_alloc((ctx), (count), sizeof(type)))

/* A growable array, empty when zeroed: MF_VECTOR(int) v = {0}; *MF_PUSH(ctx, &v) = 7;
 * MF_PUSH returns the new, zeroed item. It evaluates `vector` more than once. */
#define MF_VECTOR(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define MF_PUSH(ctx, vector)                                                                       \
    ((vector)->items = (vector)->count < (vector)->capacity                                        \
                           ? (vector)->items                                                       \
                           : (__typeof__((vector)->items))mf_grow(                                 \
                                 (ctx), (void *)(vector)->items, &(vector)->capacity,              \
                                 sizeof(__typeof__(*(vector)->items))),                            \
     (__typeof__((vector)->items))__builtin_memset((void *)&(vector)->items[(vector)->count++], 0, \
                                                   sizeof(__typeof__(*(vector)->items))))
MF_NONNULL_RESULT void *mf_grow(mf_context *ctx, void *items, size_t *capacity,
                                size_t item_size_bytes);

mf_str mf_intern(mf_context *ctx, const char *text); /* NULL gives MF_NULL_STR */
mf_str mf_intern_bytes(mf_context *ctx, const char *text, size_t size_bytes);
MF_NONNULL_RESULT const char *mf_text(mf_context *ctx, mf_str id); /* "" for MF_NULL_STR */
/* The length of an array indexed by the ids in the call's input tables. */
size_t mf_string_count(mf_context *ctx);

/* New text in the call's memory. */
MF_NONNULL_RESULT char *mf_copy_text(mf_context *ctx, const char *text, size_t size_bytes);
MF_NONNULL_RESULT char *mf_format(mf_context *ctx, const char *format, ...) MF_PRINTF(2, 3);
MF_NONNULL_RESULT char *mf_vformat(mf_context *ctx, const char *format, va_list args)
    MF_PRINTF(2, 0);
/* As `mf_format`, in the run's language. Give it whole sentences, as literals. */
MF_NONNULL_RESULT char *mf_tr(mf_context *ctx, const char *english_format, ...) MF_PRINTF(2, 3);

/* Each adds a cause and returns its status, so that `return mf_fail(...)` ends a function. */
mf_status mf_fail(mf_context *ctx, const char *format, ...) MF_PRINTF(2, 3);
mf_status mf_skip(mf_context *ctx, const char *format, ...) MF_PRINTF(2, 3);
/* MF_BAD_CONFIG, starting with the file and line of `where` unless that is NULL. */
mf_status mf_bad_config(mf_context *ctx, const mf_node *where, const char *format, ...)
    MF_PRINTF(3, 4);
void mf_hint(mf_context *ctx, const char *format, ...) MF_PRINTF(2, 3);
/* Forgets the causes and the hint of a failure that the call has dealt with. */
void mf_recover(mf_context *ctx);
void mf_warn(mf_context *ctx, const char *format, ...) MF_PRINTF(2, 3);
/* A line of the short result, in the run's language. Equal lines are printed once. */
void mf_note(mf_context *ctx, const char *english_format, ...) MF_PRINTF(2, 3);
__attribute__((noreturn)) void mf_panic(mf_context *ctx, const char *format, ...) MF_PRINTF(2, 3);

/* Options that are unset read as NULL, false, MF_NULL_INT or NaN. */
const mf_node *mf_option_node(mf_context *ctx, const char *name);
const char *mf_option_text(mf_context *ctx, const char *name);
bool mf_option_bool(mf_context *ctx, const char *name);
int64_t mf_option_int(mf_context *ctx, const char *name);
double mf_option_real(mf_context *ctx, const char *name);
int64_t mf_option_duration_ns(mf_context *ctx, const char *name);

MF_END_DECLS

#endif
