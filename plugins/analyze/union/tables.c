#include "tables.h"

#define PHASE MF_STR_COLUMN("phase", "The phase.")
#define CATEGORY MF_STR_COLUMN("category", "The category; the most frequent one if they differ.")
#define CORE_GROUP MF_STR_COLUMN("core_group", "The core group.")

#define STATISTICS                                                                                 \
    MF_INT_COLUMN("count", "", "Intervals."),                                                      \
        MF_US_COLUMN("total_us", "Their lengths, added over cores; nested time counts again."),    \
        MF_REAL_COLUMN("avg_us", "us", "Their mean length."),                                      \
        MF_US_COLUMN("max_us", "The longest."), MF_US_COLUMN("min_us", "The shortest."),           \
        MF_US_COLUMN("union_us", "The time that at least one covers, on any core and rank."),      \
        MF_REAL_COLUMN("ratio_to_total_wall", "", "The union over the wall time."),                \
        MF_US_COLUMN("first_ts", "The earliest start."),                                           \
        MF_US_COLUMN("last_ts", "The latest end."),                                                \
        MF_INT_COLUMN("pid_nunique", "", "Distinct process ids."),                                 \
        MF_INT_COLUMN("tid_nunique", "", "Distinct thread ids, whatever their process.")

#define CORE_FACTS                                                                                 \
    MF_STR_COLUMN("core_kind", "The kind of hardware."),                                           \
        MF_STR_COLUMN("core_type", "The type as the trace spells it."),                            \
        MF_INT_COLUMN("observed_core_count", "", "Distinct thread ids: the cores of one rank.")

#define GROUP_SHARE                                                                                \
    MF_US_COLUMN("core_group_union_us", "The union of the whole core group."),                     \
        MF_REAL_COLUMN("ratio_to_core_group_wall", "", "The union over that of its core group.")

#define SCOPE                                                                                      \
    MF_INT_COLUMN("num_instances", "", "Intervals that have a phase."),                            \
        MF_INT_COLUMN("num_phases", "", "Distinct phases."),                                       \
        MF_INT_COLUMN("num_names", "", "Distinct raw names."),                                     \
        MF_INT_COLUMN("num_pids", "", "Distinct process ids."),                                    \
        MF_INT_COLUMN("num_tids", "", "Distinct thread ids, whatever their process."),             \
        MF_INT_COLUMN("num_core_groups", "", "Core groups."),                                      \
        MF_STR_COLUMN("core_groups", "Their names."),                                              \
        MF_US_COLUMN("trace_start", "The earliest start."),                                        \
        MF_US_COLUMN("trace_end", "The latest end."),                                              \
        MF_US_COLUMN("total_wall_us", "From the earliest start to the latest end."),               \
        MF_INT_COLUMN("raw_parsed_events", "", "Intervals before mapping.")

const mf_table_decl phase_summary_table = {"phase_summary", "Time per phase.", MF_TABLE_RESULT,
                                           MF_COLUMNS(PHASE, STATISTICS, CATEGORY)};

const mf_table_decl category_summary_table = {"category_summary", "Time per category.",
                                              MF_TABLE_RESULT, MF_COLUMNS(CATEGORY, STATISTICS)};

const mf_table_decl core_group_summary_table = {
    "core_group_summary", "Time per core group.", MF_TABLE_RESULT,
    MF_COLUMNS(CORE_GROUP, STATISTICS, CATEGORY, CORE_FACTS)};

const mf_table_decl phase_core_group_summary_table = {
    "phase_core_group_summary", "Time per phase and core group.", MF_TABLE_RESULT,
    MF_COLUMNS(PHASE, STATISTICS, CATEGORY, CORE_GROUP, CORE_FACTS, GROUP_SHARE)};

const mf_table_decl category_core_group_summary_table = {
    "category_core_group_summary", "Time per category and core group.", MF_TABLE_RESULT,
    MF_COLUMNS(CATEGORY, STATISTICS, CORE_GROUP, CORE_FACTS, GROUP_SHARE)};

const mf_table_decl name_summary_table = {
    "name_summary", "Time per raw name.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_STR_COLUMN("name", "The raw name."), STATISTICS, CATEGORY, PHASE,
               MF_STR_COLUMN("normalized_name", "The name without its counters."))};

const mf_table_decl phase_tid_summary_table = {
    "phase_tid_summary", "Time per phase and track.", MF_TABLE_RESULT,
    MF_COLUMNS(PHASE, STATISTICS, CATEGORY, MF_STR_COLUMN("pid", "The process id."),
               MF_STR_COLUMN("tid", "The thread id."))};

const mf_table_decl source_summary_table = {"source_summary", "What each source's summaries cover.",
                                            MF_TABLE_CROSSES, MF_COLUMNS(SCOPE)};

const mf_table_decl summary_table = {
    "summary",
    "What the summaries cover. Over several sources intervals and processes add up, and other "
    "counts and the wall time are the largest.",
    0, MF_COLUMNS(SCOPE)};

const mf_table_decl highlights_table = {"highlights", "The main statistics, as sentences.", 0,
                                        MF_COLUMNS(MF_STR_COLUMN("text", "One sentence."))};

const mf_table_decl work_categories_table = {
    "work_categories", "The total time of each category that is no container.", 0,
    MF_COLUMNS(MF_STR_COLUMN("category", "The category."),
               MF_US_COLUMN("total_us", "Its intervals' lengths, added up."))};
