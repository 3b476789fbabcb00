/* What an input may correct in a timeline that it has read. Link moeflow_sdk_trace. */
#ifndef MOEFLOW_SDK_TIMELINE_REPAIR_H
#define MOEFLOW_SDK_TIMELINE_REPAIR_H

#include <moeflow/sdk/timeline/timeline_builder.h>

MF_BEGIN_DECLS

/* Rescales a trace of the in-kernel collector to the counter's true rate, and sorts it. Any other
 * trace is left alone, with a warning. */
void mf_timeline_set_counter_hz(mf_timeline *timeline, const char *path, int64_t rate_hz);
/* For a trace of one rank that names none: takes it from "rank3", "rank-3" or "TP-3" in the name
 * of the file or of its folder. */
void mf_timeline_rank_from_path(mf_timeline *timeline, const char *path);

/* The number after `word`, where that starts a word of `name` in any case; else MF_NULL_INT. */
int64_t mf_number_after_word(const char *name, const char *word);

MF_END_DECLS

#endif
