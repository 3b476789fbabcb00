#include "start_watch.h"

#include <math.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/coarse_times.h>
#include <stdlib.h>
#include <string.h>

/* A spreadsheet treats a whole column alike, so its first rows tell. */
#define SAMPLED_ROWS 4096
#define SPREADSHEET_DIGITS 15
#define MAX_EXPONENT 400
/* Made-up tables have round times too, but not this much rounder than their durations. */
#define FAR_TOO_COARSE 100

/* The power of ten of the last digit written, or of the last that is not zero in a whole number. */
static int grain_of(const char *text, const char *exponent, int *digit_count)
{
    const char *end = exponent ? exponent : text + strlen(text);
    const char *point = memchr(text, '.', (size_t)(end - text));
    *digit_count = (int)((point ? point : end) - text);
    if (exponent) {
        const long power = strtol(exponent + 1, NULL, 10);
        return (int)MF_MAX(MF_MIN(power, MAX_EXPONENT), -MAX_EXPONENT) -
               (point ? (int)(end - point - 1) : 0);
    }
    const char *last = end - 1;
    while (last > text && (*last == '0' || *last == '.'))
        last--;
    return point && last > point ? (int)(point - last) : (int)((point ? point : end) - last - 1);
}

void mf_start_watch_row(mf_context *ctx, start_watch *watch, const mf_csv *csv)
{
    const char *text = mf_csv_text(csv, watch->start);
    const char *exponent = strpbrk(text, "eE");
    start_sample *sample = exponent ? &watch->scientific : &watch->plain;
    double start = 0;
    if (sample->count == SAMPLED_ROWS ||
        !mf_parse_real(text, mf_csv_size(csv, watch->start), &start) || start == 0)
        return;
    int digit_count = 0;
    const int grain = grain_of(text, exponent, &digit_count);
    const uint64_t hash = mf_hash_bytes(text, strlen(text), 0);
    if (sample->count++ == 0) {
        sample->grain = grain;
        sample->fewest_digits = digit_count;
        sample->example = mf_format(ctx, "%.40s", text);
        sample->example_line_number = mf_csv_line(csv);
    }
    sample->grain = MF_MIN(sample->grain, grain);
    sample->fewest_digits = MF_MIN(sample->fewest_digits, digit_count);
    sample->repeat_count += hash == sample->last_hash;
    sample->last_hash = hash;
    double duration = 0;
    if (mf_parse_real(mf_csv_text(csv, watch->duration), mf_csv_size(csv, watch->duration),
                      &duration) &&
        duration > 0) {
        sample->duration_sum += duration;
        sample->duration_count++;
    }
}

/* How many mean durations the grain is; NaN without durations. */
static double coarseness(const start_sample *sample)
{
    return sample->duration_count == 0
               ? NAN
               : pow(10, sample->grain) * (double)sample->duration_count / sample->duration_sum;
}

static bool is_scientific_void(const start_sample *sample)
{
    return sample->count > 1 &&
           (sample->duration_count > 0 ? coarseness(sample) > 1
                                       : sample->repeat_count * 2 > sample->count);
}

/* Zeros at the end may be true, so rows must also have fallen together. */
static bool is_plain_void(const start_sample *sample)
{
    const bool may_be_cut = sample->fewest_digits > SPREADSHEET_DIGITS &&
                            sample->fewest_digits - sample->grain <= SPREADSHEET_DIGITS;
    if (may_be_cut && sample->repeat_count > 0 && coarseness(sample) > 1)
        return true;
    return sample->repeat_count * 2 > sample->count && coarseness(sample) > FAR_TOO_COARSE;
}

void mf_start_watch_end(mf_context *ctx, const start_watch *watch, const char *path,
                        const char *column)
{
    const start_sample *coarse = is_scientific_void(&watch->scientific) ? &watch->scientific
                                 : is_plain_void(&watch->plain)         ? &watch->plain
                                                                        : NULL;
    if (!coarse)
        return;
    *watch->are_void = true;
    mf_finding finding = mf_finding_create(ctx, MF_COARSE_TIMES_RULE, MF_HIGH);
    mf_finding_subject_text(&finding, "path", path);
    finding.title = mf_tr(ctx,
                          "The start times in %s have lost their last digits, as when a "
                          "spreadsheet saves the file; only its durations are used",
                          path);
    finding.advice = mf_tr(ctx, "Use the file as the profiler wrote it, or export it again. Until "
                                "then its steps, idle time and overlap are unknown, and it takes "
                                "no part in comparing them.");
    const char *evidence =
        mf_tr(ctx, "Line %zu has \"%s\" in column \"%s\", which is too coarse for the durations.",
              coarse->example_line_number, coarse->example, column);
    mf_warn(ctx, "%s. %s %s", finding.title, evidence, finding.advice);
    mf_finding_evidence(&finding, "sources", evidence);
    mf_finding_add(ctx, &finding);
}
