/* The steps of `moeflow profiles`: finding, drafting and checking operator profiles. */
#include "components.h"

#include <moeflow/sdk.h>

static mf_status print(mf_context *ctx)
{
    const char *action = mf_option_text(ctx, "action");
    if (mf_equal(action, "show"))
        return print_profile(ctx);
    if (mf_equal(action, "new"))
        return print_draft(ctx);
    return mf_equal(action, "coverage") ? print_coverage(ctx) : print_profile_list(ctx);
}

static const mf_component printer = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "profiles",
    .help =
        "Prints the profiles on the search path, one of them, a draft, or a profile's coverage.",
    .options = MF_OPTIONS(
        {"action", MF_OPTION_TEXT, "list",
         "What to print; new follows profile-survey, and coverage follows pattern-coverage.",
         "list, show, new, coverage"},
        {"name", MF_OPTION_TEXT, NULL, "For show, the profile, by name or as a file."},
        {"profile", MF_OPTION_TEXT, NULL,
         "For new, the profile that the draft extends. For show, the same as name."},
        {"json", MF_OPTION_BOOL, "false", "For list and coverage, print a JSON array."}),
    .needs = MF_NEEDS({"*"}),
    .run = print,
};

MF_PLUGIN(MOEFLOW_VERSION, &survey_of_source, &coverage_in_source, &coverage_across_sources,
          &printer)
