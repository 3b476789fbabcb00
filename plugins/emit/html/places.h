/* Where on the page's timelines a row of a table, or a finding, lies. */
#ifndef HTML_PLACES_H
#define HTML_PLACES_H

#include "blocks.h"

/* The address of each row of `table` that `put_row_address` can give. */
typedef struct row_places {
    const report_page *page;
    const int64_t *sources; /* may be NULL */
    const int64_t *workers, *starts_ns, *lengths_ns, *ends_ns;
} row_places;

/* Call it when the blocks are in their order. */
void read_anchors(mf_context *ctx, report_page *page);
/* Without `starts_ns` when the table's rows have no place. */
row_places places_of_rows(mf_context *ctx, const report_page *page, const mf_table *table);

/* An address is "b3?scene=1&from=20&to=50", and NULL when no timeline shows the place. */
const char *address_of_row(mf_context *ctx, const row_places *places, size_t row);
const char *address_of_finding(mf_context *ctx, const report_page *page,
                               const mf_finding_view *finding);
/* In a block that shows what the finding's evidence calls `name`. */
const char *address_in_block(mf_context *ctx, const report_page *page, size_t index,
                             const mf_finding_view *finding, const char *name);

#endif
