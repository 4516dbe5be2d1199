/* A generated program does the same on its own, under the profiler and on our runtime. */
#include "tests/differential/generator.h"
#include "tests/support/support.h"

#include <criterion/parameterized.h>

static void free_seeds(struct criterion_test_params *list)
{
    cr_free(list->params);
}

static guint64 read_seed(const char *text)
{
    guint64 seed;
    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &seed, NULL)) {
        g_printerr("SEEDS must be a number, or a range such as 1-500\n");
        exit(2);
    }
    return seed;
}

ParameterizedTestParameters(generated, programs_behave_the_same_and_raise_no_alarm)
{
    const char *range = g_getenv("SEEDS");
    guint64 first = 1, last = SEEDS_FOR_EVERY_PAIR;
    if (range && *range) {
        g_auto(GStrv) ends = g_strsplit(range, "-", 2);
        guint64 one = read_seed(ends[0]), other = ends[1] ? read_seed(ends[1]) : one;
        first = MIN(one, other);
        last = MAX(one, other);
    }
    size_t count = last - first + 1;
    unsigned *seeds = cr_calloc(count, sizeof *seeds);
    for (size_t i = 0; i < count; i++)
        seeds[i] = first + i;
    return cr_make_param_array(unsigned, seeds, count, free_seeds);
}

ParameterizedTest(const unsigned *seed, generated, programs_behave_the_same_and_raise_no_alarm)
{
    struct generated generated = generate(*seed);
    const char *label = scratch_printf("seed %u (%s)", *seed, recipe_describe(&generated.recipe));
    struct command program = {.argv = LIST(recipe_build(&generated.recipe, generated.sources))};

    struct outcome plain = command_run(program);
    cr_assert(plain.status < STATUS_LIMIT, "%s: status %d on its own\n%s", label, plain.status,
              plain.err);
    expect_same_behaviour(label, "on our runtime", plain, run_on_our_runtime(program));
    struct profiled profiled = run_preloaded(program);
    expect_same_behaviour(label, "under the profiler", plain, profiled.outcome);

    cr_assert(*scratch_list(profiled.profiles), "%s: no profile", label);
    const json_t *report = report_json(profiled.profiles);
    cr_expect(integer_at(report, "totals.copies") > 0, "%s: no copy was seen", label);
    cr_expect(json_array_size(json_at(report, "findings")) == 0, "%s: false alarm:%s", label,
              list_findings(report));
}
