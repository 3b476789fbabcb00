#include "self_time.h"

#define RANK MF_INT_COLUMN("rank", "", "The rank.")
#define CORE_GROUP MF_STR_COLUMN("core_group", "The core group.")
#define CORE_ID MF_INT_COLUMN("core_id", "", "The core's id.")
#define PHASE MF_STR_COLUMN("phase", "The phase.")
#define CATEGORY MF_STR_COLUMN("category", "The category; idle is the time between a core's spans.")
#define ROLE MF_STR_COLUMN("role", "What its own time is: work, wait, mixed or container.")
#define COUNT MF_INT_COLUMN("count", "", "The number of intervals.")
#define TOTAL MF_US_COLUMN("total_us", "Their lengths added up.")
#define SELF MF_US_COLUMN("self_us", "The total less the spans nested in them on the same core.")
#define PER_CORE MF_US_COLUMN("per_core_us", "Self time per core of the group.")

const mf_table_decl span_self_times = {
    "spans", "The time that each span has to itself.", MF_TABLE_EXTENDS,
    MF_COLUMNS(MF_NS_COLUMN("self_ns", "Its length less the phased spans nested in it."))};

const mf_table_decl core_spread_table = {
    "core_spread", "How each phase's self time is spread over the cores of a group.",
    MF_TABLE_RESULT,
    MF_COLUMNS(RANK, CORE_GROUP, PHASE, CATEGORY, ROLE, COUNT, TOTAL, SELF,
               MF_INT_COLUMN("cores", "", "The cores that run the phase."),
               MF_US_COLUMN("p50_us", "The median over those cores."),
               MF_US_COLUMN("p90_us", "Their 90th percentile."),
               MF_US_COLUMN("max_us", "The largest."),
               MF_INT_COLUMN("max_core_id", "", "The core that has the largest."),
               {"warmup_self_us", MF_INT, 3, MF_COLUMN_HIDDEN, "us",
                "The self time in warm-up launches."})};

const mf_table_decl core_time_table = {
    "core_time", "What each core does from its first span to its last, in each launch.",
    MF_TABLE_RESULT,
    MF_COLUMNS(RANK, CORE_GROUP, CORE_ID, MF_STR_COLUMN("tid", "The core's track."),
               MF_US_COLUMN("core_time_us", "The sum of the next five columns."),
               MF_US_COLUMN("work_us", "Self time of work."),
               MF_US_COLUMN("mixed_us", "Self time of work that includes polling."),
               MF_US_COLUMN("wait_us", "Self time of waits."),
               MF_US_COLUMN("bubble_us", "Time in a container that no label inside it explains."),
               MF_US_COLUMN("idle_us", "Time between spans."),
               MF_US_COLUMN("max_gap_us", "The longest stretch of bubble or idle time."),
               MF_STR_COLUMN("max_gap_in", "The container that holds it; empty when idle."))};

const mf_table_decl outliers_table = {
    "outliers", "Cores and ranks whose self time in a phase is far above their peers'.",
    MF_TABLE_RESULT,
    MF_COLUMNS(MF_STR_COLUMN("among", "The peers: the cores of its group and rank, or the ranks."),
               RANK, CORE_GROUP, CORE_ID, PHASE,
               MF_US_COLUMN("self_us", "Its self time; for a rank, per core."),
               MF_US_COLUMN("median_us", "The median of the peers."),
               MF_US_COLUMN("excess_us", "The difference."))};

const mf_table_decl self_time_table = {
    "self_time", "The time of each phase with nothing counted twice.", MF_TABLE_RESULT,
    MF_COLUMNS(RANK, CORE_GROUP, PHASE, COUNT, TOTAL, SELF)};

const mf_table_decl phase_shares_table = {
    "phase_shares", "Each phase's share of core time, and its spread over the ranks.",
    MF_TABLE_RESULT,
    MF_COLUMNS(CORE_GROUP, PHASE, CATEGORY, ROLE, SELF, PER_CORE,
               MF_REAL_COLUMN("share_of_group", "ratio", "Of the group's core time."),
               MF_REAL_COLUMN("share", "ratio", "Of all core time."),
               MF_US_COLUMN("rank_p50_us", "The median over the ranks, per core."),
               MF_US_COLUMN("rank_p90_us", "The 90th percentile over the ranks, per core."),
               MF_US_COLUMN("rank_max_us", "The largest of any rank, per core."),
               MF_INT_COLUMN("max_rank", "", "The rank that has the largest."))};

const mf_table_decl category_shares_table = {
    "category_shares", "Each category's share of core time.", MF_TABLE_RESULT,
    MF_COLUMNS(CORE_GROUP, CATEGORY, SELF, PER_CORE,
               MF_REAL_COLUMN("share_of_group", "ratio", "Of the group's core time."),
               MF_REAL_COLUMN("share", "ratio", "Of all core time."))};

const mf_table_decl rank_categories_table = {
    "rank_categories", "Self time by category on each rank and core group.", MF_TABLE_RESULT,
    MF_COLUMNS(RANK, CORE_GROUP, CATEGORY, SELF, PER_CORE)};

const mf_table_decl charted_cores_table = {
    "charted_cores", "The cells of the heat map of ranks and cores.", MF_TABLE_CROSSES,
    MF_COLUMNS(RANK, MF_STR_COLUMN("core", "The core's group and id, or its track."),
               MF_US_COLUMN("work_us", "Self time of work."))};
