/* Start times that are too coarse for their durations, as when a spreadsheet has saved
 * 1764246877000160 as 1.76425E+15. Link moeflow_sdk_csv.
 *
 *     bool are_starts_void = false;
 *     mf_csv_watch_starts(csv, start, duration, &are_starts_void);
 *     ... read the rows ...
 *     MF_TRY(mf_csv_close(csv));
 *
 * With void starts an input publishes no timeline and no other time of day, so that nothing can be
 * ordered, overlapped or compared by them. It may publish what it knows from the durations. */
#ifndef MOEFLOW_SDK_DRAFT_COARSE_TIMES_H
#define MOEFLOW_SDK_DRAFT_COARSE_TIMES_H

#include <moeflow/sdk/general/csv_read.h>

MF_BEGIN_DECLS

#define MF_COARSE_TIMES_RULE "data.coarse_times"

/* Call it before the first row. Both columns are in one unit; `duration` may be MF_CSV_ABSENT.
 * `mf_csv_close` sets `*are_void`, and then also warns and adds a finding that names the cause, so
 * the component lists `mf_findings_table` in `produces`. */
void mf_csv_watch_starts(mf_csv *csv, int start, int duration, bool *are_void);

MF_END_DECLS

#endif
