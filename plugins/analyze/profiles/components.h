#ifndef PROFILES_COMPONENTS_H
#define PROFILES_COMPONENTS_H

#include <moeflow/plugin.h>

extern const mf_component profile_list, profile_show;
extern const mf_component survey_of_source, profile_draft;
extern const mf_component coverage_in_source, coverage_across_sources, coverage_report;

#endif
