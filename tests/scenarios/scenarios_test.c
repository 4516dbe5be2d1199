/* Runs each script in scripts/, which builds its own programs and drives the product as a user
 * would. The scripts are model-written and model-labelled. $CASES picks some, as it does for the
 * cases. */
#include "tests/support/support.h"

#include <criterion/parameterized.h>
#include <limits.h>

enum { LACKS_A_TOOL = 77, LIMIT_S = 240 };

struct script {
    char path[PATH_MAX];
};

static void free_list(struct criterion_test_params *list)
{
    cr_free(list->params);
}

static bool needs_heavy_tool(const char *path)
{
    g_auto(GStrv) lines = g_strsplit(scratch_read(path), "\n", -1);
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, "needs "))
            continue;
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        for (char **tool = words + 1; *tool; tool++)
            if (is_heavy_tool(*tool))
                return true;
    }
    return false;
}

static struct criterion_test_params list_scripts(bool heavy)
{
    const char *const *paths = scratch_list(SOURCE_ROOT "/tests/scenarios/scripts");
    const char *filter = g_getenv("CASES");
    struct script *scripts = cr_calloc(g_strv_length((char **)paths), sizeof *scripts);
    size_t count = 0;
    for (; *paths; paths++)
        if ((!filter || strstr(*paths, filter)) && needs_heavy_tool(*paths) == heavy)
            g_strlcpy(scripts[count++].path, *paths, sizeof scripts->path);
    return cr_make_param_array(struct script, scripts, count, free_list);
}

static void run_script(const struct script *script)
{
    if (strstr(scratch_read(script->path), "c_dispatch"))
        libdispatch_prefix();
    struct outcome outcome = command_run((struct command){
        .argv = LIST("bash", script->path),
        .env = LIST("BLOCKPROF=" PATH_BLOCKPROF, "PRELOAD=" PATH_PRELOAD,
                    "SCENARIO_TOOLS=" SOURCE_ROOT "/tests/scenarios/tools.bash"),
        .limit_s = LIMIT_S,
    });
    if (outcome.status == LACKS_A_TOOL)
        skip_without(outcome.out);
    cr_expect_eq(outcome.status, 0, "%s:\n%s%s", script->path, outcome.out, outcome.err);
}

ParameterizedTestParameters(scenarios, end_as_they_should)
{
    return list_scripts(false);
}

ParameterizedTest(struct script *script, scenarios, end_as_they_should)
{
    run_script(script);
}

ParameterizedTestParameters(heavy_scenarios, end_as_they_should)
{
    return list_scripts(true);
}

ParameterizedTest(struct script *script, heavy_scenarios, end_as_they_should)
{
    run_script(script);
}
