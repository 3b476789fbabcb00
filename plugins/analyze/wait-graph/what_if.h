/* The replay that the user asks for with the options `scale` and `like_peers`. */
#ifndef WAIT_GRAPH_WHAT_IF_H
#define WAIT_GRAPH_WHAT_IF_H

#include "judge.h"

extern const mf_table_decl what_if_ledger_table;

bool asks_what_if(mf_context *ctx);
mf_status check_what_if(mf_context *ctx);
mf_status answer_what_if(judge *self);

#endif
