#include "script_words.h"

#include "markup.h"

void put_script_words(mf_buffer *out)
{
    mf_context *ctx = out->ctx;
    mf_put(out, "const WORDS = {");
    put_member(out, "noData", mf_tr(ctx, "No data."));
    put_member(out, "filter", mf_tr(ctx, "Filter: text, rank=3, count>10"));
    put_member(out, "shownRows", mf_tr(ctx, "{0} of {1} rows"));
    put_member(out, "showMore", mf_tr(ctx, "Show more"));
    put_member(out, "columns", mf_tr(ctx, "What the columns mean"));
    put_member(out, "onlyMarked", mf_tr(ctx, "Only {0}"));
    put_member(out, "total", mf_tr(ctx, "Total"));
    put_member(out, "largest", mf_tr(ctx, "The largest value is {0}, in row {1} and column {2}."));
    put_member(out, "stretch", mf_tr(ctx, "Stretch the colours"));
    put_member(out, "zoomIn", mf_tr(ctx, "Zoom in"));
    put_member(out, "zoomOut", mf_tr(ctx, "Zoom out"));
    put_member(out, "reset", mf_tr(ctx, "Show all"));
    put_member(out, "zoomHelp",
               mf_tr(ctx, "Drag or use the arrow keys to move and zoom. Ctrl + wheel zooms too, "
                          "and a double click fits a span."));
    put_member(out, "range", mf_tr(ctx, "{0} to {1}"));
    put_member(out, "criticalPath", mf_tr(ctx, "Critical path"));
    put_member(out, "start", mf_tr(ctx, "Start"));
    put_member(out, "duration", mf_tr(ctx, "Duration"));
    put_member(out, "noColumn", mf_tr(ctx, "There is no column {0}. The columns are {1}."));
    put_member(out, "noNumber", mf_tr(ctx, "{0} is not a number that the column {1} can hold."));
    put_member(out, "noValue", mf_tr(ctx, "{0} lacks a value."));
    put_member(out, "onTimeline", mf_tr(ctx, "Show on the timeline"));
    put_member(out, "sumOfRows", mf_tr(ctx, "Sum of {0} rows"));
    put_member(out, "meanOfRows", mf_tr(ctx, "Mean of {0} rows"));
    put_member(out, "fromFinding", mf_tr(ctx, "Finding {0}"));
    put_member(out, "wholeStacks", mf_tr(ctx, "Whole stacks"));
    put_member(out, "calledFrom", mf_tr(ctx, "Called from {0}"));
    put_member(out, "hiddenCallers", mf_tr(ctx, "Callers above: {0}"));
    put_member(out, "subject", mf_tr(ctx, "Named by the finding"));
    put_member(out, "launch", mf_tr(ctx, "Launch"));
    put_member(out, "wait", mf_tr(ctx, "Wait"));
    put_member(out, "views", mf_tr(ctx, "Views"));
    close_list(out, "};\n");
}
