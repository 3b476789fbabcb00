#include "places.h"

#include <string.h>

static void add_anchor(mf_context *ctx, report_page *page, const mf_table *anchors, size_t row)
{
    const char *id = mf_text(ctx, mf_strs(ctx, anchors, "excerpt")[row]);
    for (size_t i = 0; i < page->blocks.count; i++) {
        const size_t scene = scene_named(&page->blocks.items[i], id);
        if (scene == NO_SCENE)
            continue;
        *MF_PUSH(ctx, &page->anchors) =
            (anchor){i,
                     scene,
                     mf_ints(ctx, anchors, "source")[row],
                     mf_text(ctx, mf_strs(ctx, anchors, "key")[row]),
                     mf_ints(ctx, anchors, "worker")[row],
                     {mf_ints(ctx, anchors, "start_ns")[row], mf_ints(ctx, anchors, "end_ns")[row]},
                     mf_ints(ctx, anchors, "origin_ns")[row]};
    }
}

void read_anchors(mf_context *ctx, report_page *page)
{
    const mf_table *anchors = mf_table_find(ctx, mf_anchors_table.name);
    for (size_t row = 0; anchors && row < anchors->row_count; row++)
        add_anchor(ctx, page, anchors, row);
}

static const int64_t *named_column(mf_context *ctx, const mf_table *declared, const char *field,
                                   size_t row, const mf_table *table)
{
    return mf_find_ints(table, mf_text(ctx, mf_strs(ctx, declared, field)[row]));
}

row_places places_of_rows(mf_context *ctx, const report_page *page, const mf_table *table)
{
    const mf_table *declared = mf_table_find(ctx, mf_timed_rows_table.name);
    for (size_t row = 0; table && declared && row < declared->row_count; row++) {
        if (!mf_equal(mf_text(ctx, mf_strs(ctx, declared, "table")[row]), table->name))
            continue;
        const row_places places = {page,
                                   mf_find_ints(table, "source"),
                                   named_column(ctx, declared, "worker", row, table),
                                   named_column(ctx, declared, "start", row, table),
                                   named_column(ctx, declared, "length", row, table),
                                   named_column(ctx, declared, "end", row, table)};
        if (places.workers && (places.lengths_ns || places.ends_ns))
            return places;
    }
    return (row_places){0};
}

const char *address_of_row(mf_context *ctx, const row_places *places, size_t row)
{
    const int64_t start_ns = places->starts_ns[row];
    const int64_t figure_ns = (places->ends_ns ? places->ends_ns : places->lengths_ns)[row];
    if (start_ns == MF_NULL_INT || figure_ns == MF_NULL_INT)
        return NULL;
    const int64_t end_ns = places->ends_ns ? figure_ns : mf_add_ns(start_ns, figure_ns);
    for (size_t i = 0; i < places->page->anchors.count; i++) {
        const anchor *at = &places->page->anchors.items[i];
        if (at->worker == places->workers[row] &&
            (!places->sources || places->sources[row] == at->source) &&
            start_ns >= at->window.start_ns && end_ns <= at->window.end_ns)
            return mf_format(ctx, "b%zu?scene=%zu&from=%lld&to=%lld", at->block, at->scene,
                             (long long)mf_length_ns(at->origin_ns, start_ns),
                             (long long)mf_length_ns(at->origin_ns, end_ns));
    }
    return NULL;
}

/* The longest row that is about the finding's subject, in a table that it cites. */
static const char *address_of_cited_row(mf_context *ctx, const report_page *page,
                                        const mf_finding_view *finding, const char *name)
{
    const mf_table *table = name ? mf_table_find(ctx, name) : NULL;
    const row_places places = places_of_rows(ctx, page, table);
    if (!table || !places.starts_ns || !places.lengths_ns)
        return NULL;
    const subject_test test = subject_test_for(ctx, table, finding);
    size_t longest = table->row_count;
    for (size_t row = 0; row < table->row_count; row++) {
        if (is_about_subject(&test, row) &&
            (longest == table->row_count || places.lengths_ns[row] > places.lengths_ns[longest]))
            longest = row;
    }
    return longest < table->row_count ? address_of_row(ctx, &places, longest) : NULL;
}

static bool is_about_worker(mf_context *ctx, const mf_finding_view *finding, const anchor *at)
{
    const char *worker = mf_subject_value(finding, at->key);
    return !worker || mf_equal(worker, mf_format(ctx, "%lld", (long long)at->worker));
}

const char *address_of_finding(mf_context *ctx, const report_page *page,
                               const mf_finding_view *finding)
{
    for (size_t i = 0; i < finding->evidence.count; i++) {
        const char *name = finding->evidence.items[i].table;
        for (size_t j = 0; j < page->blocks.count; j++) {
            if (scene_named(&page->blocks.items[j], name) != NO_SCENE)
                return address_in_block(ctx, page, j, finding, name);
        }
    }
    const char *address = NULL;
    for (size_t i = 0; i < finding->evidence.count && !address; i++)
        address = address_of_cited_row(ctx, page, finding, finding->evidence.items[i].table);
    if (address || finding->severity == MF_INFO || mf_starts_with(finding->rule, "data."))
        return address;
    for (size_t i = 0; i < page->anchors.count; i++) {
        const anchor *at = &page->anchors.items[i];
        if (is_about_worker(ctx, finding, at))
            return mf_format(ctx, "b%zu?scene=%zu", at->block, at->scene);
    }
    return NULL;
}

/* A point's label is a value of the subject, or starts with one as its number: "3. MatMul". */
static bool is_point_of(const mf_finding_view *finding, const char *label)
{
    for (size_t i = 0; i < finding->subject.count; i++) {
        const char *value = finding->subject.items[i].value;
        if (mf_starts_with(label, value) &&
            (!label[strlen(value)] || mf_starts_with(label + strlen(value), ". ")))
            return true;
    }
    return false;
}

const char *address_in_block(mf_context *ctx, const report_page *page, size_t index,
                             const mf_finding_view *finding, const char *name)
{
    const block *target = &page->blocks.items[index];
    if (target->is_left_out)
        return NULL;
    if (target->scenes)
        return mf_format(ctx, "b%zu?scene=%zu", index, scene_named(target, name));
    if (!target->plot || finding->subject.count == 0)
        return mf_format(ctx, "b%zu?", index);
    for (size_t i = 0; i < target->plot->points.count; i++) {
        if (is_point_of(finding, target->plot->points.items[i].point.label))
            return mf_format(ctx, "b%zu?point=%zu", index, i);
    }
    return NULL;
}
