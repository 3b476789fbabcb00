/* The tables that a trace gives. Texts use ' for ", to stay readable. */
#include "sdk/src/trace/trace_read.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *write_trace(mf_context *ctx, const char *text)
{
    char *json = mf_copy_text(ctx, text, strlen(text));
    for (char *at = json; (at = strchr(at, '\'')) != NULL;)
        *at = '"';
    static int descriptor = -1;
    if (descriptor >= 0)
        close(descriptor);
    descriptor = memfd_create("trace", 0);
    if (write(descriptor, json, strlen(json)) != (ssize_t)strlen(json))
        ck_abort_msg("cannot write the trace");
    return mf_format(ctx, "/proc/self/fd/%d", descriptor);
}

static mf_timeline *create_timeline(mf_context *ctx)
{
    static const mf_source source = {sizeof source, 0, "trace", "chrome", NULL};
    static const mf_table_decl *const tables[] = {MF_TIMELINE_TABLES};
    ctx->source = &source;
    for (size_t i = 0; i < MF_COUNT_OF(tables); i++)
        mf_table_resize(ctx, mf_table_create(ctx, tables[i]), 0);
    mf_timeline *timeline = NULL;
    ck_assert_int_eq(mf_timeline_create(ctx, &timeline), MF_OK);
    return timeline;
}

static void read_trace(mf_context *ctx, const char *text)
{
    mf_timeline *timeline = create_timeline(ctx);
    ck_assert_int_eq(mf_timeline_read_chrome(timeline, write_trace(ctx, text)), MF_OK);
    mf_timeline_finish(timeline);
}

/* Cells joined by commas, and each row ended by a semicolon. */
static const char *rows_of(mf_context *ctx, const char *table_name, const char *column_names)
{
    const mf_table *table = mf_table_get(ctx, table_name);
    const mf_texts columns = mf_split(ctx, column_names, ',');
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < columns.count; i++) {
            mf_put_cell(&text, mf_column_find(table, columns.items[i]), row);
            mf_put_char(&text, i + 1 < columns.count ? ',' : ';');
        }
    }
    return mf_buffer_text(&text);
}

START_TEST(orders_tracks_and_spans)
{
    mf_context *ctx = test_context();
    read_trace(ctx, "[{'ph':'X','name':'child','pid':2,'tid':7,'ts':1,'dur':1},"
                    "{'ph':'B','name':'twin1','pid':2,'tid':'7','ts':1},"
                    "{'ph':'X','name':'twin2','pid':'2','tid':7,'ts':1,'dur':4},"
                    "{'ph':'E','pid':2,'tid':7,'ts':5},"
                    "{'ph':'X','pid':10,'tid':18446744073709551616,'ts':-0.0015,'dur':0},"
                    "{'ph':'B','name':'open','ts':1},"
                    "{'ph':'M','name':'thread_name','pid':2,'tid':7,'args':{'name':'main'}},"
                    "{'args':{'sort_index':'3'},'ph':'M','name':'process_sort_index','pid':2}]");
    ck_assert_str_eq(rows_of(ctx, "tracks", "pid,tid,thread_name,process_sort_index"),
                     "10,18446744073709551616,,;2,7,main,3;");
    ck_assert_str_eq(rows_of(ctx, "spans", "track,name,start_ns,end_ns,ph"),
                     "0,,-2,-2,X;1,twin1,1000,5000,BE;1,twin2,1000,5000,X;1,child,1000,2000,X;");
}
END_TEST

START_TEST(pairs_by_time_and_name)
{
    mf_context *ctx = test_context();
    read_trace(ctx, "[{'ph':'E','ts':9},{'ph':'B','name':'a','ts':1},{'ph':'B','name':'b','ts':2},"
                    "{'ph':'B','name':'a','ts':3},{'ph':'E','name':'\\u0062','ts':4},"
                    "{'ph':'E','name':'a','ts':5},"
                    "{'ph':'b','name':'x','cat':'c','id':'0x1','pid':1,'tid':1,'ts':1},"
                    "{'ph':'e','cat':'c','id2':{'local':'0x1'},'pid':1,'tid':2,'ts':2},"
                    "{'ph':'b','name':'y','cat':'c','id2':{'global':1},'pid':1,'ts':3},"
                    "{'ph':'e','name':'y','cat':'c','id2':{'global':1},'pid':2,'ts':4}]");
    ck_assert_str_eq(rows_of(ctx, "spans", "name,start_ns,end_ns"),
                     "a,1000,9000;b,2000,4000;a,3000,5000;");
    ck_assert_str_eq(rows_of(ctx, "async_spans", "name,pid,id,start_ns,end_ns"),
                     "x,1,0x1,1000,2000;y,,1,3000,4000;");
}
END_TEST

START_TEST(keeps_wanted_args)
{
    mf_context *ctx = test_context();
    mf_want_arg(ctx, "line", "line", MF_INT, 0);
    mf_want_arg(ctx, "first_line", "line", MF_INT, MF_ARG_FROM_BEGIN);
    mf_want_arg(ctx, "rate", "rate", MF_REAL, 0);
    mf_want_arg(ctx, "label", "name", MF_STR, 0);
    mf_want_arg(ctx, "absent", "absent", MF_STR, 0);
    read_trace(ctx, "[{'ph':'B','ts':1,'args':{'line':-5,'rate':0.25,'name':'a\\tb'}},"
                    "{'ph':'E','ts':2,'args':{'line':'9223372036854775807','ts':7}},"
                    "{'ph':'X','ts':3,'dur':0,'args':{'line':1.5,'rate':nan,'name':[1, 'x']}},"
                    "{'ph':'X','ts':4,'dur':0,'line':4,'args':{'inner':{'line':4},'rate':50}},"
                    "{'ph':'X','ts':5,'dur':0,'args':[1]}]");
    ck_assert_str_eq(rows_of(ctx, "spans", "line,first_line,rate,label"),
                     "9223372036854775807,-5,0.25,a\tb;,,,[1,\"x\"];,,50.0,;,,,;");
    ck_assert_ptr_null(mf_column_find(mf_table_get(ctx, "spans"), "absent"));
}
END_TEST

START_TEST(links_flows)
{
    mf_context *ctx = test_context();
    read_trace(ctx, "[{'ph':'X','tid':1,'ts':0,'dur':50},{'ph':'X','tid':1,'ts':10,'dur':5},"
                    "{'ph':'X','tid':2,'ts':20,'dur':5},{'ph':'X','tid':2,'ts':25,'dur':5},"
                    "{'ph':'X','tid':3,'ts':45,'dur':1,'bind_id':'0x1','flow_in':true},"
                    "{'ph':'X','tid':3,'ts':40,'dur':1,'bind_id':'0x1','flow_out':true},"
                    "{'ph':'f','cat':'launch','id':'1','tid':2,'ts':25,'bp':'e'},"
                    "{'ph':'f','cat':'launch','id':1,'tid':2,'ts':20,'bp':'e'},"
                    "{'ph':'s','cat':'launch','id':1,'tid':1,'ts':10},"
                    "{'ph':'s','cat':'chain','id':1,'tid':1,'ts':15},"
                    "{'ph':'t','cat':'chain','id':1,'tid':2,'ts':30},"
                    "{'ph':'f','cat':'chain','id':1,'tid':3,'ts':40.5},"
                    "{'ph':'f','cat':'launch','id':2,'tid':2,'ts':20,'bp':'e'}]");
    ck_assert_str_eq(rows_of(ctx, "links", "from_span,to_span,cat"),
                     "0,3,chain;1,2,launch;1,3,launch;3,5,chain;4,5,bind_id;");
}
END_TEST

START_TEST(flattens_metadata)
{
    mf_context *ctx = test_context();
    read_trace(ctx, "{'devices':[{'id':0},{'name':'A\\u0031'}],'none':null,"
                    "'traceEvents':[{'ph':'X','ts':1,'dur':1},{'ph':'E','ts':1}],'o':{'on':true}}");
    ck_assert_str_eq(rows_of(ctx, "metadata", "key,value"),
                     "devices.0.id,0;devices.1.name,A1;o.on,true;events.E,1;events.X,1;events,2;"
                     "damage.unmatched_end,1;");
}
END_TEST

START_TEST(builder_mixes_files_and_own_spans)
{
    mf_context *ctx = test_context();
    mf_want_arg(ctx, "stream", "stream", MF_INT, 0);
    mf_timeline *timeline = create_timeline(ctx);
    mf_span span = {.track = mf_timeline_track(timeline, mf_intern(ctx, "0"), mf_intern(ctx, "0")),
                    .start_ns = 5000,
                    .end_ns = 6000,
                    .args = (const mf_span_arg[]){{"other", "1"}, {"stream", "7"}},
                    .arg_count = 2};
    const uint32_t later = mf_timeline_add_span(timeline, &span);
    for (int file = 0; file < 2; file++)
        mf_timeline_read_chrome(timeline, write_trace(ctx, "[{'ph':'X','ts':2,'dur':1}]"));
    span = (mf_span){.track = span.track, .start_ns = 0, .end_ns = 1};
    mf_timeline_add_link(timeline, mf_timeline_add_span(timeline, &span), later, MF_NULL_STR);
    mf_timeline_finish(timeline);
    ck_assert_str_eq(rows_of(ctx, "spans", "start_ns,stream"), "0,;2000,;2000,;5000,7;");
    ck_assert_str_eq(rows_of(ctx, "links", "from_span,to_span"), "0,3;");
    ck_assert_str_eq(rows_of(ctx, "sources", "intervals,tracks,union_ns"), "4,1,2001;");
}
END_TEST

static mf_status note_event(void *user, const mf_trace_event *event)
{
    mf_putf(user, "@%d", (int)event->offset_bytes);
    for (size_t i = 0; i < event->member_count; i++) {
        mf_put(user, event->members[i].field == MF_TRACE_OTHER ? " other " : " ");
        mf_json_put_value(user, &event->members[i].value);
    }
    ck_assert_int_eq(event->fields[MF_TRACE_DUR].kind, MF_JSON_ABSENT);
    return MF_OK;
}

static void note_scalar(void *user, const char *key, const mf_json_value *value, bool is_whole)
{
    ck_assert_str_eq(key, "text");
    ck_assert(!is_whole);
    mf_json_put_text(user, value);
}

START_TEST(scan_gives_members_and_long_strings)
{
    mf_context *ctx = test_context();
    mf_buffer seen = mf_buffer_create(ctx);
    const mf_trace_visitor visitor = {&seen, note_event, note_scalar, false};
    const char *path = write_trace(
        ctx, mf_format(ctx,
                       "{'traceEvents':[{'name':'a'b','pid':1.50,'x':0,'args':{'k': [inf]}},{}],"
                       "'text':'%0400000d\\n'}",
                       1));
    ck_assert_int_eq(mf_trace_scan(ctx, path, &visitor), MF_OK);
    const char *expected =
        mf_format(ctx, "@16 \"a\\\"b\" 1.50 other 0 {\"k\":[null]}%0400000d\n", 1);
    ck_assert(mf_equal(mf_buffer_text(&seen), expected));
}
END_TEST

/* More layouts than the parser remembers, with keys longer than it compares. */
START_TEST(layouts_need_not_repeat)
{
    mf_context *ctx = test_context();
    mf_want_arg(ctx, "n", "n", MF_INT, 0);
    mf_buffer text = mf_buffer_create(ctx);
    mf_buffer expected = mf_buffer_create(ctx);
    mf_put(&text, "[");
    for (int i = 0; i < 3000; i++) {
        mf_putf(&text, "{'%0*d':1,%*s'ts':%d,'args':{'k%d':2,%*s'n':%d},'dur':1,'ph':'X'},", i % 70,
                i, i % 60, "", i, i, i % 50, "", i);
        mf_putf(&expected, "%d,%d;", i * 1000, i);
    }
    read_trace(ctx, mf_buffer_text(&text));
    ck_assert(mf_equal(rows_of(ctx, "spans", "start_ns,n"), mf_buffer_text(&expected)));
}
END_TEST

static void drop_message(mf_context *ctx, mf_message_kind kind, const char *text)
{
    (void)ctx, (void)kind, (void)text;
}

static const char *outcome(mf_context *ctx, const char *path, size_t block_bytes, size_t threads)
{
    ctx->thread_count = threads;
    mf_timeline *timeline = create_timeline(ctx);
    if (mf_read_trace_in_blocks(timeline, path, block_bytes) != MF_OK)
        return "refused";
    mf_timeline_finish(timeline);
    return mf_format(ctx, "%s\n%s\n%s\n%s\n%s", rows_of(ctx, "spans", "track,start_ns,end_ns,name"),
                     rows_of(ctx, "links", "from_span,to_span"),
                     rows_of(ctx, "metadata", "key,value"), rows_of(ctx, "sources", "dropped"),
                     rows_of(ctx, "findings", "evidence"));
}

/* Strings and nested objects here look like the seams between events. */
static const char tricky_trace[] =
    "\xef\xbb\xbf{'before':[{'ph':'X','ts':1,'dur':1},{'ph':'X','ts':2,'dur':1}],'traceEvents':[\n"
    "{'ph':'X','name':'a},{\\'ph\\':1}\\ud83d\\ude00\xe4\xb8\xad','ts':1.5e0,'dur':20},\n"
    "{'ph':'B','name':'b','ts':2,'args':{'in':[{},{'ph':'X','ts':3,'dur':1},{'ph':'E','ts':3}]}},\n"
    "{'ph':'X','name':'q'uo'te','pid':0,'ts':4,'dur':1,'args':{'x':-inf}} , {},\n"
    "{'ph':'X','ts':? ,'args':{'in':[{'a':1}],'b':2}},{'ph':'s','id':1,'ts':4},\n"
    "{'ph':'X','name':'c:\\dir\xff','tid':1,'ts':6,'dur':1},{'ph':'f','id':1,'tid':1,'ts':5},\n"
    "{'ph':'E','ts':9},{'ph':'E','ts':10},{'bad'}],'after':[{'ph':'X'},{'ph':'X','ts':7,'dur':1}]}";

static mf_context *quiet_context(void)
{
    static mf_host host;
    mf_context *ctx = test_context();
    host = *ctx->host;
    host.message = drop_message;
    ctx->host = &host;
    return ctx;
}

START_TEST(result_is_the_same_for_every_block_size)
{
    mf_context *ctx = quiet_context();
    const char *path = write_trace(ctx, tricky_trace);
    const char *whole = outcome(ctx, path, sizeof tricky_trace, 1);
    ck_assert_str_eq(rows_of(ctx, "spans", "start_ns,end_ns"),
                     "1500,21500;2000,9000;4000,5000;6000,7000;");
    for (size_t block_bytes = 1; block_bytes < sizeof tricky_trace; block_bytes++)
        ck_assert_str_eq(outcome(ctx, path, block_bytes, 1 + block_bytes % 3), whole);
}
END_TEST

START_TEST(result_of_a_mangled_trace_is_the_same_in_blocks)
{
    mf_context *ctx = quiet_context();
    for (uint64_t seed = 0; seed < 1000; seed++) {
        uint64_t random = mf_hash_bytes(&seed, sizeof seed, 0);
        char *text = mf_copy_text(ctx, tricky_trace, sizeof tricky_trace);
        for (int i = 0; i < 3; i++, random >>= 16)
            text[random % sizeof tricky_trace] = "{}[]',:\\ 1e\xe4"[(random >> 10) % 13];
        const char *path = write_trace(ctx, text);
        const char *whole = outcome(ctx, path, sizeof tricky_trace + 1, 1);
        if (!mf_equal(outcome(ctx, path, 1 + random % 200, 1), whole))
            ck_abort_msg("blocks of %d bytes change %s", (int)(1 + random % 200), text);
    }
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("chrome_trace");
    TCase *tests = tcase_create("all");
    tcase_add_test(tests, orders_tracks_and_spans);
    tcase_add_test(tests, pairs_by_time_and_name);
    tcase_add_test(tests, keeps_wanted_args);
    tcase_add_test(tests, links_flows);
    tcase_add_test(tests, flattens_metadata);
    tcase_add_test(tests, builder_mixes_files_and_own_spans);
    tcase_add_test(tests, scan_gives_members_and_long_strings);
    tcase_add_test(tests, layouts_need_not_repeat);
    tcase_add_test(tests, result_is_the_same_for_every_block_size);
    tcase_add_test(tests, result_of_a_mangled_trace_is_the_same_in_blocks);
    suite_add_tcase(suite, tests);
    return test_run(suite);
}
