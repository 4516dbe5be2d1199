#include "tests/preload/recording.h"

const char *build(const char *name, const char *flags)
{
    const char *source = scratch_printf("tests/preload/programs/%s.c", name);
    return program_build((struct program){.source = source, .flags = flags});
}

size_t count_files(const char *folder)
{
    return g_strv_length((char **)scratch_list(folder));
}

struct recording record(struct command command)
{
    struct profiled run = run_preloaded(command);
    cr_assert_eq(count_files(run.profiles), 1, "stderr: %s", run.outcome.err);
    json_t *profile = parse_json(scratch_read(scratch_list(run.profiles)[0]));
    return (struct recording){run.outcome, profile, json_at(profile, "processes.0")};
}

json_int_t column_of(const json_t *site, enum bp_site_column column)
{
    return json_integer_value(json_array_get(site, column));
}

json_int_t column_sum(const json_t *process, enum bp_site_kind kind, enum bp_site_column column)
{
    const json_t *sites = json_at(process, "sites");
    json_int_t sum = 0;
    for (size_t i = 0; i < json_array_size(sites); i++)
        if (column_of(json_array_get(sites, i), BP_COLUMN_KIND) == kind)
            sum += column_of(json_array_get(sites, i), column);
    return sum;
}

bool has_caveat(const json_t *process, const char *caveat)
{
    const json_t *caveats = json_at(process, "caveats");
    for (size_t i = 0; i < json_array_size(caveats); i++)
        if (strcmp(json_string_value(json_array_get(caveats, i)), caveat) == 0)
            return true;
    return false;
}
