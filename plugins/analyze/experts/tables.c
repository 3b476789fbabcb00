#include "tables.h"

#define LOAD_COLUMN MF_STR_COLUMN("load", "The file of the load.")
#define USE_COLUMN MF_STR_COLUMN("use", "planned, held out from the plan, or only reported.")
#define LAYER_COLUMN MF_INT_COLUMN("layer", "", "The layer, counted as in the load.")
#define EXPERT_COLUMN MF_INT_COLUMN("expert", "", "The expert's number in its layer.")
#define TIMES_MEAN_COLUMN MF_REAL_COLUMN("times_mean", "", "Its tokens over the mean of its layer.")
#define IMBALANCE_COLUMNS                                                                          \
    MF_REAL_COLUMN("imbalance", "", "The busiest rank's tokens over the mean, as placed now."),    \
        MF_REAL_COLUMN("new_imbalance", "", "The same under the new placement."),                  \
        MF_REAL_COLUMN("expert_imbalance", "", "The hottest expert's tokens over the mean.")
#define MOVES_COLUMN MF_INT_COLUMN("moves", "", "The experts that ranks must newly load.")

const mf_table_decl balance_table = {
    .name = "expert_balance",
    .help = "The balance of each layer that has tokens, in each load.",
    .flags = MF_TABLE_RESULT,
    .columns =
        MF_COLUMNS(LOAD_COLUMN, USE_COLUMN, LAYER_COLUMN, IMBALANCE_COLUMNS,
                   MF_INT_COLUMN("busiest_rank", "", "The busiest rank, as placed now."),
                   MF_INT_COLUMN("hottest_expert", "", "The expert with the most tokens."),
                   MF_REAL_COLUMN("tokens", "", "The tokens of all its experts."), MOVES_COLUMN),
};

const mf_table_decl loads_table = {
    .name = "expert_loads",
    .help = "The balance of each load, as the mean over its layers that have tokens.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(LOAD_COLUMN, USE_COLUMN,
                          MF_INT_COLUMN("layers", "", "The layers that have tokens."),
                          MF_INT_COLUMN("experts", "", "The experts of a layer that were counted."),
                          IMBALANCE_COLUMNS),
};

const mf_table_decl hot_experts_table = {
    .name = "hot_experts",
    .help = "The experts with at least twice the mean tokens of their layer, hottest first.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(LAYER_COLUMN, EXPERT_COLUMN, TIMES_MEAN_COLUMN,
                          MF_REAL_COLUMN("tokens", "", "Its tokens, over all its copies."),
                          MF_INT_COLUMN("copies", "", "The slots that hold it now."),
                          MF_INT_COLUMN("new_copies", "", "The same under the new placement.")),
};

const mf_table_decl heat_table = {
    .name = "expert_heat",
    .help = "The tokens of every expert, for the heat map.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(LAYER_COLUMN, EXPERT_COLUMN, TIMES_MEAN_COLUMN),
};

const mf_table_decl plan_table = {
    .name = "expert_plan",
    .help = "The new placement in one row: its shape, and what it gives.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("ranks", "", "The ranks."),
        MF_INT_COLUMN("slots", "", "The slots of a layer, on all ranks."),
        MF_INT_COLUMN("experts", "", "The experts of a layer."),
        MF_INT_COLUMN("nodes", "", "The nodes within which groups of experts stay."),
        MF_INT_COLUMN("layers", "", "The layers with experts."),
        MF_STR_COLUMN("present", "The file of the present placement; empty for experts in order."),
        MF_INT_COLUMN("present_ranks", "", "The ranks of the present placement."), MOVES_COLUMN,
        MF_INT_COLUMN("held_out", "", "How many loads the plan has not seen."),
        MF_REAL_COLUMN("imbalance", "", "As placed now, on those loads, or else on the planned."),
        MF_REAL_COLUMN("new_imbalance", "", "The same under the new placement."),
        MF_REAL_COLUMN("planned_imbalance", "", "The latter on the sum of the planned loads.")),
};

const mf_table_decl rebalance_table = {
    .name = "expert_rebalance",
    .help = "One row, for a replay of the profile under the new placement.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_REAL_COLUMN(
        "excess_kept", "", "How much of the busiest rank's load above the mean remains, 0 to 1.")),
};
