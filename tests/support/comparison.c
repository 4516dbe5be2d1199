#include "tests/support/comparison.h"

#include "tests/support/paths.h"

#include <criterion/criterion.h>

struct outcome run_on_our_runtime(struct command command)
{
    cr_assert_null(command.env);
    command.env = LIST("LD_PRELOAD=" PATH_RUNTIME);
    return command_run(command);
}

static const char *quote_line(const char *line)
{
    return *line ? scratch_printf("\"%.*s\"", (int)strcspn(line, "\n"), line) : "the end";
}

void expect_same_behaviour(const char *label, const char *where, struct outcome plain,
                           struct outcome other)
{
    cr_expect(other.status == plain.status && other.signal == plain.signal,
              "%s: %s, status %d became %d\n%s", label, where, plain.status, other.status,
              other.err);
    size_t same = 0, line_start = 0, line = 1;
    while (same < plain.out_size && same < other.out_size && plain.out[same] == other.out[same]) {
        if (plain.out[same++] == '\n') {
            line_start = same;
            line++;
        }
    }
    cr_expect(same == plain.out_size && same == other.out_size,
              "%s: %s, line %zu of the output, %s, became %s", label, where, line,
              quote_line(plain.out + line_start), quote_line(other.out + line_start));
}
