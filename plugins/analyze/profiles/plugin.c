/* The steps of `moeflow profiles`: finding, drafting and checking operator profiles. */
#include "components.h"

MF_PLUGIN(MOEFLOW_VERSION, &profile_list, &profile_show, &survey_of_source, &profile_draft,
          &coverage_in_source, &coverage_across_sources, &coverage_report)
