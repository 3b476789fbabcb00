/* The first screen: what is wrong, what it costs and what to try. It reads without the script. */
#ifndef HTML_VERDICT_H
#define HTML_VERDICT_H

#include "blocks.h"

/* After `put_blocks`, since it links only to the blocks that found room. */
void put_verdict(mf_buffer *out, const report_page *page, size_t budget_bytes);

#endif
