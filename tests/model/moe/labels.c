#include "labels.h"

static const char *const TEXTS[LABEL_COUNT] = {
    [PROCESSING] = "processing",
    [D_STAGE] = "dispatch-gmm1",
    [D_INIT] = "dispatch init",
    [D_PROCESS] = "dispatch process",
    [D_SYNC_ALL] = "dispatch sync-all",
    [D_AIC] = "dispatch-gmm1 aic",
    [D_SHARED_PROCESS] = "dispatch-gmm1 shared-process",
    [D_WAIT_SHARED_TOKEN] = "dispatch-gmm1 wait-shared-token",
    [D_MOE_PROCESS] = "dispatch-gmm1 moe-process",
    [D_WAIT_MOE_TOKEN] = "dispatch-gmm1 wait-moe-token",
    [D_SYNC_MMAD] = "dispatch-gmm1 sync-block-mmad",
    [D_SYNC] = "dispatch-gmm1 sync",
    [D_AIV] = "dispatch-gmm1 aiv",
    [D_INIT_PARAMS] = "dispatch-gmm1 aiv-init-params",
    [D_INIT_STATE] = "dispatch-gmm1 aiv-init-state",
    [D_SHARE_QUANT_CORE] = "dispatch-gmm1 shareQuantCoreFunc",
    [D_SEND_CORE] = "dispatch-gmm1 SendCoreFunc",
    [D_SEND] = "dispatch-gmm1 dispatch-send",
    [D_MOE_SEND] = "dispatch-gmm1 moe-dispatch-send",
    [D_RECV_CORE] = "dispatch-gmm1 RecvCoreFunc",
    [D_RECV_COUNT] = "dispatch-gmm1 recv-count",
    [D_CUM_SUM] = "dispatch-gmm1 get-cum-sum",
    [D_RECV_TOKEN] = "dispatch-gmm1 recv-token",
    [D_RECV_TOKEN_CALC] = "dispatch-gmm1 recv-token-calc",
    [D_COMP_CORE] = "dispatch-gmm1 CompCoreFunc",
    [D_SHARED_SWIGLU] = "dispatch-gmm1 shared-dispatch-swiglu",
    [D_SHARED_SWIGLU_WAIT] = "dispatch-gmm1 shared-dispatch-swiglu wait-flag",
    [D_MOE_SWIGLU] = "dispatch-gmm1 moe-dispatch-swiglu",
    [D_MOE_SWIGLU_WAIT] = "dispatch-gmm1 moe-dispatch-swiglu wait-flag",
    [D_SYNC_AIV] = "dispatch-gmm1 sync-aiv",
    [D_CLEAN_INFO] = "dispatch-gmm1 UpdateAndCleanInfo",
    [D_SHARED_QUANT] = "dispatch-gmm1 shared-quant",
    [D_MOE_QUANT] = "dispatch-gmm1 moe-quant",
    [G_STAGE] = "gmm2-combine",
    [G_INIT] = "combine init",
    [G_AIC] = "gmm2-combine aic",
    [G_MOE_GMM2] = "gmm2-combine moe-gmm2",
    [G_WAIT_QUANT] = "gmm2-combine wait quant",
    [G_SHARED_GMM2] = "gmm2-combine shared-gmm2",
    [G_SYNC_GMM2] = "gmm2-combine sync-gmm2",
    [G_MMAD_WAIT] = "gmm2-combine block-mmad waiting",
    [G_COPY_OUT] = "gmm2-combine block-mmad copy-out",
    [G_AIV] = "gmm2-combine aiv",
    [G_EPILOGUE] = "gmm2-combine block-epilogue",
    [G_GROUP] = "gmm2-combine block-epilogue group",
    [G_TILE_WAIT] = "gmm2-combine block-epilogue waiting",
    [G_TILE_CALC] = "gmm2-combine block-epilogue calc",
    [G_SEND_CALC] = "gmm2-combine send-calc",
    [G_SHARED_GROUP] = "gmm2-combine block-epilogue shared-group",
    [G_SHARED_WAIT] = "gmm2-combine block-epilogue shared-waiting",
    [G_SHARED_CALC] = "gmm2-combine block-epilogue shared-calc",
    [G_SHARED_WAIT_COMBINE] = "gmm2-combine block-epilogue shared-wait-combine",
    [G_COMBINE] = "gmm2-combine combine",
    [G_WAIT_SEND] = "gmm2-combine combine-wait-send",
    [G_SET_STATUS] = "gmm2-combine combine-set-status",
    [G_WAIT_STATUS] = "gmm2-combine combine-wait-status",
    [G_BARRIER_ALL] = "gmm2-combine combine-barrier-all",
    [G_LOCAL_COPY] = "gmm2-combine combine-local-copy",
    [G_COMBINE_SEND] = "gmm2-combine combine-send",
    [G_COMBINE_RECV] = "gmm2-combine combine-recv",
    [G_CLEAN_FLAGS] = "gmm2-combine clean-flags",
};

const char *label_text(label name)
{
    return TEXTS[name];
}

const char *label_file(label name)
{
    if (name == PROCESSING)
        return "op_kernel/fused_deep_moe.h";
    return name < G_STAGE ? "op_kernel/gmm1.h" : "op_kernel/gmm2.h";
}

int label_line(label name, bool is_end)
{
    const int place_in_file = (int)(name < G_STAGE ? name : name - G_STAGE);
    return 100 + 24 * place_in_file + (is_end ? 15 : 0);
}

int label_point_id(label name, bool is_end)
{
    return 2 * (int)name + 1 + is_end;
}

int label_event_id(label name)
{
    return (int)name + 1;
}
