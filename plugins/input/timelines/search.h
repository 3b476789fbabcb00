/* Finding the timeline files below a path, and what they say of their ranks. */
#ifndef TIMELINES_SEARCH_H
#define TIMELINES_SEARCH_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/files.h>

/* The timeline of one rank. */
typedef struct capture {
    const char *path; /* its profile folder, or its only file */
    mf_texts files;
    int64_t rank;      /* or MF_NULL_INT */
    const char *stamp; /* when it was taken, from the folder's name; may be NULL */
} capture;

typedef MF_VECTOR(capture) captures;

typedef struct search {
    mf_context *ctx;
    captures found;
    mf_texts warnings; /* they matter only if this search is the one that is used */
} search;

/* The Ascend profiles at or below `folder`. `is_e2e` takes the timelines of their PROF_* folders.
 */
void find_profiles(search *self, const char *folder, bool is_e2e);
/* The trace files in `folder`; with `descends`, also those below it. */
mf_status find_trace_files(search *self, const char *folder, bool descends);
void add_trace_file(search *self, const char *path);
bool has_chrome_trace(const search *self);
/* What any other input reads as a timeline at `path`. */
mf_status find_converted(search *self, const char *path);

/* How deep a search goes, which also ends a loop of links. */
#define MAX_SEARCH_DEPTH 6

#endif
