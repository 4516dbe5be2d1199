/* ObjFW's own applications, as Debian builds them. */
#include "tests/support/support.h"

static void expect_unchanged(const char *const *argv)
{
    require_objc_tool(argv[0]);
    struct command command = {.argv = argv};
    struct profiled profiled = run_preloaded(command);
    expect_same_behaviour(argv[0], "under the profiler", command_run(command), profiled.outcome);
    cr_expect_str_eq(list_findings(report_json(profiled.profiles)), " nothing");
}

Test(objfw_tools, ofhash_runs_unchanged)
{
    expect_unchanged(LIST("ofhash", "--sha256", SOURCE_ROOT "/README.md"));
}

Test(objfw_tools, ofarc_runs_unchanged)
{
    RUN_OK("tar", "-cf", scratch_path("docs.tar"), "-C", SOURCE_ROOT, "docs");
    expect_unchanged(LIST("ofarc", "--list", scratch_path("docs.tar")));
}
