#include "tests/analyzer/tour.h"

#include <stdlib.h>
#include <unistd.h>

void tour_build(const char *flags)
{
    program_build((struct program){TOUR_SOURCE, .flags = flags});
}

const char *preload_one(const char *const *argv)
{
    const char *const *files = scratch_list(run_preloaded((struct command){.argv = argv}).profiles);
    cr_assert(files[0] && !files[1], "expected one profile");
    return files[0];
}

const char *await_file(const char *name)
{
    for (int polls = 0; access(scratch_path(name), F_OK) != 0; polls++) {
        cr_assert_lt(polls, POLLS, "%s never appeared", name);
        g_usleep(POLL_US);
    }
    return scratch_read(name);
}

pid_t tour_start_waiting(const char *const *argv, const char *const *env, struct running *running)
{
    *running = command_start((struct command){.argv = argv, .env = env});
    return (pid_t)strtol(await_file("ready"), NULL, 10);
}

int marked_line(const char *source, const char *marker)
{
    const char *text = scratch_read(source_path(source));
    const char *found = strstr(text, scratch_printf("// @%s\n", marker));
    cr_assert(found, "%s has no @%s", source, marker);
    int line = 1;
    for (; text < found; text++)
        line += *text == '\n';
    return line;
}

json_t *only_finding(const json_t *report, const char *kind)
{
    json_t *findings = json_at(report, "findings"), *match = NULL;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        if (strcmp(string_at(json_array_get(findings, i), "kind"), kind) != 0)
            continue;
        cr_assert_null(match, "there are several findings of kind %s", kind);
        match = json_array_get(findings, i);
    }
    cr_assert_not_null(match, "there is no %s", kind);
    return match;
}

void expect_refusal(struct outcome outcome, const char *cause)
{
    cr_expect_eq(outcome.status, 2, "status %d rather than a refusal for: %s", outcome.status,
                 cause);
    cr_expect_str_empty(outcome.out);
    expect_contains(outcome.err, cause);
    const char *line_end = strchr(outcome.err, '\n');
    cr_expect(line_end && !line_end[1], "not one line: %s", outcome.err);
}

const char *with_jq(const char *filter, const char *profile)
{
    require_tool("jq");
    return scratch_write("edited.json", RUN_OK("jq", filter, profile).out);
}
