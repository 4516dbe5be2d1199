#include "tests/support/profiling.h"

#include "tests/support/paths.h"

#include <criterion/criterion.h>

struct profiled run_preloaded(struct command command)
{
    static int runs;
    const char *profiles = scratch_mkdir(scratch_printf("profiles-%d", ++runs));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "LD_PRELOAD=" PATH_PRELOAD);
    g_strv_builder_add(builder, scratch_printf("BLOCKPROF_OUTPUT=%s/%%e.%%p.json", profiles));
    if (command.env)
        g_strv_builder_addv(builder, (const char **)command.env);
    g_auto(GStrv) env = g_strv_builder_end(builder);
    command.env = (const char **)env;
    return (struct profiled){command_run(command), profiles};
}

json_t *report_json(const char *profiles)
{
    const char *blockprof = PATH_BLOCKPROF;
    return parse_json(RUN_OK(blockprof, "report", "--format", "json", profiles).out);
}

static void drop_json(void *json)
{
    json_decref(json);
}

json_t *parse_json(const char *text)
{
    json_error_t error;
    json_t *json = json_loads(text, JSON_ALLOW_NUL, &error);
    cr_assert(json, "not JSON (line %d: %s):\n%.500s", error.line, error.text, text);
    return scratch_own(json, drop_json);
}

json_t *json_at(const json_t *root, const char *path)
{
    json_t *node = (json_t *)root;
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (char **step = steps; *step; step++) {
        node = json_is_array(node) ? json_array_get(node, g_ascii_strtoull(*step, NULL, 10))
                                   : json_object_get(node, *step);
        cr_assert(node, "%s: there is no \"%s\"", path, *step);
    }
    return node;
}

json_int_t integer_at(const json_t *root, const char *path)
{
    json_t *node = json_at(root, path);
    cr_assert(json_is_integer(node), "%s is not an integer", path);
    return json_integer_value(node);
}

const char *string_at(const json_t *root, const char *path)
{
    json_t *node = json_at(root, path);
    cr_assert(json_is_string(node), "%s is not a string", path);
    return json_string_value(node);
}

json_int_t count_findings(const json_t *report, const char *kind)
{
    const json_t *findings = json_at(report, "findings");
    json_int_t sum = 0;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (strcmp(string_at(finding, "kind"), kind) == 0)
            sum += integer_at(finding, "count");
    }
    return sum;
}

const char *list_findings(const json_t *report)
{
    const json_t *findings = json_at(report, "findings");
    const char *list = "";
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        list = scratch_printf("%s %s=%lld", list, string_at(finding, "kind"),
                              integer_at(finding, "count"));
    }
    return *list ? list : " nothing";
}
