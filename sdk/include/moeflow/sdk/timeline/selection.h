/* What --steps, --window, --rank and --only keep. The mapper `select` reads them in its `prepare`.
 *
 * The tables of device.h arrive narrowed. A reader of `spans` needs the optional column `selected`,
 * which is there when something is left out, and skips the rows with 0. */
#ifndef MOEFLOW_SDK_SELECTION_H
#define MOEFLOW_SDK_SELECTION_H

#include <moeflow/sdk/general/intervals.h>

MF_BEGIN_DECLS

extern const mf_table_decl mf_selection_table;
/* The ranks, steps and modes that the sources have, for the message when nothing is selected. */
extern const mf_table_decl mf_selection_choices_table;

typedef struct mf_selection {
    /* Sets of numbers: the interval [3, 6) holds 3, 4 and 5. An empty set keeps all. */
    mf_intervals steps, ranks;
    mf_intervals window; /* nanoseconds from the source's first start; empty keeps all */
    const char *mode;    /* "prefill", "decode", "mixed" or NULL */
} mf_selection;

/* Keeps everything when the pipeline has no `select`. For `run`, in any stage. */
mf_selection mf_selection_get(mf_context *ctx);
bool mf_selection_narrows(const mf_selection *selection);

/* A null rank or step, or a NULL mode, is kept only while nothing is asked of it. */
bool mf_selects_rank(const mf_selection *selection, int64_t rank);
bool mf_selects_step(const mf_selection *selection, int64_t step);
bool mf_selects_mode(const mf_selection *selection, const char *mode);
/* The window in the clock of the call's source; all time without one. Needs `sources`. */
mf_interval mf_selected_window(mf_context *ctx, const mf_selection *selection);
/* For results that are narrowed without a timeline: says that the source has this step of this
 * rank. List `mf_selection_choices_table` in `produces`. */
void mf_selection_offer(mf_context *ctx, const mf_selection *self, int64_t rank, int64_t step);

MF_END_DECLS

#endif
