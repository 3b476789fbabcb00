/* Leaving out, while a large PyTorch trace is read, the spans that are far from --window.
 *
 * The window counts from the trace's first start, which is known only at the end. So the reader
 * goes by the first start so far, keeps a margin, and reads again when that was not enough. */
#ifndef MOEFLOW_TRACE_NARROWING_H
#define MOEFLOW_TRACE_NARROWING_H

#include "event_batch.h"
#include "timeline_state.h"

/* The events in so much of a file are all kept, so a small trace is always whole. */
#define WHOLE_TRACE_BYTES ((uint64_t)32 << 20)

typedef struct narrowing narrowing;

/* NULL unless the run is narrowed by a window alone. */
narrowing *mf_narrowing_create(mf_timeline *timeline);
/* Each takes note of an event, and says whether it enters the timeline now. `args` is the span's
 * record, or NULL. */
bool mf_narrowing_keeps_span(narrowing *self, const event_record *record, uint32_t track,
                             const char *args);
bool mf_narrowing_keeps_flow(narrowing *self, const event_record *record, uint32_t family);
/* Only PyTorch's traces are narrowed: others number their launches by counting them all. */
void mf_narrowing_allow(narrowing *self);

/* At the end of the file. True when something needed was left out: the timeline is then emptied,
 * and the next reading keeps more. */
bool mf_narrowing_must_repeat(narrowing *self);

/* Adds one record of args to the timeline's, and returns its name. */
uint32_t mf_copy_args(mf_timeline *timeline, const char *args);

#endif
