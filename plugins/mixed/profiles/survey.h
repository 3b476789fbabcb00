/* What a draft rests on, measured in each source. */
#ifndef PROFILES_SURVEY_H
#define PROFILES_SURVEY_H

#include <moeflow/plugin.h>

#define SURVEY_STEP "profile-survey"

extern const mf_table_decl surveyed_names, surveyed_nesting, surveyed_cores;

#endif
