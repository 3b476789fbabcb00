/* The kernel's trace points. D_ is the dispatch and GMM1 stage, G_ the GMM2 and combine stage.
 * Files, lines and point ids are invented. */
#ifndef MOEFLOW_MODEL_LABELS_H
#define MOEFLOW_MODEL_LABELS_H

#include <stdbool.h>

typedef enum label {
    PROCESSING,
    D_STAGE,
    D_INIT,
    D_PROCESS,
    D_SYNC_ALL,
    D_AIC,
    D_SHARED_PROCESS,
    D_WAIT_SHARED_TOKEN,
    D_MOE_PROCESS,
    D_WAIT_MOE_TOKEN,
    D_SYNC_MMAD,
    D_SYNC,
    D_AIV,
    D_INIT_PARAMS,
    D_INIT_STATE,
    D_SHARE_QUANT_CORE,
    D_SEND_CORE,
    D_SEND,
    D_MOE_SEND,
    D_RECV_CORE,
    D_RECV_COUNT,
    D_CUM_SUM,
    D_RECV_TOKEN,
    D_RECV_TOKEN_CALC,
    D_COMP_CORE,
    D_SHARED_SWIGLU,
    D_SHARED_SWIGLU_WAIT,
    D_MOE_SWIGLU,
    D_MOE_SWIGLU_WAIT,
    D_SYNC_AIV,
    D_CLEAN_INFO,
    D_SHARED_QUANT,
    D_MOE_QUANT,
    G_STAGE,
    G_INIT,
    G_AIC,
    G_MOE_GMM2,
    G_WAIT_QUANT,
    G_SHARED_GMM2,
    G_SYNC_GMM2,
    G_MMAD_WAIT,
    G_COPY_OUT,
    G_AIV,
    G_EPILOGUE,
    G_GROUP,
    G_TILE_WAIT,
    G_TILE_CALC,
    G_SEND_CALC,
    G_SHARED_GROUP,
    G_SHARED_WAIT,
    G_SHARED_CALC,
    G_SHARED_WAIT_COMBINE,
    G_COMBINE,
    G_WAIT_SEND,
    G_SET_STATUS,
    G_WAIT_STATUS,
    G_BARRIER_ALL,
    G_LOCAL_COPY,
    G_COMBINE_SEND,
    G_COMBINE_RECV,
    G_CLEAN_FLAGS,
    LABEL_COUNT
} label;

const char *label_text(label name);
const char *label_file(label name);
int label_line(label name, bool is_end);
int label_point_id(label name, bool is_end);
int label_event_id(label name);

#endif
