/* A reader for each container. */
#ifndef FTRACE_READERS_H
#define FTRACE_READERS_H

#include "capture.h"

#define EMBEDDED_KEY "\"systemTraceEvents\""
#define TRACE_DAT_MAGIC "\x17\x08\x44tracing"
#define PERF_DATA_MAGIC "PERFILE2"

typedef struct text_reader {
    capture *capture;
    size_t line_number;
    int64_t previous_ns;
    bool has_begun;
    bool is_page; /* HTML, of which only some blocks are ftrace text */
    bool is_in_block;
} text_reader;

/* Whether a line starts an HTML page. */
bool starts_page(piece line);
/* Fails on a counter clock. */
mf_status read_line(text_reader *self, piece line);

/* ftrace text, bare or in a systrace page. */
mf_status read_text_file(capture *into, const char *path);
/* A Chrome trace that holds ftrace text, or the JSON of MindStudio Insight's converter. */
mf_status read_json_file(capture *into, const char *path);

bool is_insight_database(mf_context *ctx, const char *path);
mf_status read_insight_database(capture *into, const char *path);

#endif
