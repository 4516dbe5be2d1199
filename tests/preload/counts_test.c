#include "tests/preload/recording.h"

#define expect_sum(run, kind, column, expected)                                                    \
    cr_expect_eq(column_sum((run).process, BP_SITE_##kind, BP_COLUMN_##column), expected,          \
                 #kind " " #column " is %lld",                                                     \
                 column_sum((run).process, BP_SITE_##kind, BP_COLUMN_##column))

Test(counts, each_copy_has_its_size_its_call_and_its_release)
{
    const char *program = build("events", "-O2 -g -Wl,--build-id=sha1");
    struct recording run = RECORD(program, "churn", "200000");
    expect_sum(run, COPY, COUNT, 200000);
    expect_sum(run, COPY, SIZE, 40);
    expect_sum(run, COPY, FREED, 200000);
    expect_sum(run, COPY, FREED_AT_ONCE, 200000);
    expect_sum(run, COPY, INVOCATIONS, 200000);
    expect_sum(run, COPY, FREED_UNINVOKED, 0);
    expect_sum(run, COPY, PEAK, 1);
    expect_sum(run, RELEASE, COUNT, 200000);
    cr_expect_str_eq(string_at(run.profile, "literals.0.signature"), "q8@?0");
    cr_expect_eq(strlen(string_at(run.profile, "modules.0.build_id")), 40);
}

Test(counts, nested_copies_and_cell_moves_belong_to_the_copy_that_caused_them)
{
    struct recording run = RECORD(build("events", NULL), "nested", "1000");
    expect_sum(run, COPY, COUNT, 2000);
    expect_sum(run, CELL_MOVE, COUNT, 1000);
    expect_sum(run, CELL_MOVE, FREED, 1000);
    for (int i = 1; i <= 2; i++) {
        const json_t *effect = json_at(run.process, scratch_printf("sites.%d", i));
        cr_expect_eq(column_of(effect, BP_COLUMN_PARENT), 0);
        cr_expect_eq(column_of(effect, BP_COLUMN_STACK), integer_at(run.process, "sites.0.1"));
    }
}

Test(counts, a_captured_block_is_freed_by_its_own_release_inside_its_holders)
{
    struct recording run = RECORD(build("events", NULL), "nested", "10");
    const json_t *sites = json_at(run.process, "sites");
    json_int_t of_holder = column_of(json_array_get(sites, 0), BP_COLUMN_LAST_RELEASE);
    json_int_t of_captured = column_of(json_array_get(sites, 1), BP_COLUMN_LAST_RELEASE);
    cr_expect_eq(column_of(json_array_get(sites, (size_t)of_captured), BP_COLUMN_PARENT),
                 of_holder);
}

Test(counts, references_global_copies_and_stack_calls_are_not_copies)
{
    struct recording run = RECORD(build("events", NULL), "mixed", "500");
    expect_sum(run, COPY, COUNT, 1);
    expect_sum(run, COPY, INVOCATIONS, 500);
    expect_sum(run, RETAIN, COUNT, 500);
    expect_sum(run, GLOBAL_COPY, COUNT, 500);
    expect_sum(run, INVOKE, COUNT, 1000);
    expect_sum(run, RELEASE, COUNT, 1001);
}

Test(counts, the_peak_and_what_was_alive_at_it_are_exact_on_one_thread)
{
    struct recording run = RECORD(build("events", NULL), "peaks", "100001");
    cr_expect_eq(integer_at(run.process, "peak_blocks"), 100001);
    cr_expect_eq(integer_at(run.process, "peak_bytes"), 100001L * 40);
    expect_sum(run, COPY, AT_PEAK, 100001);
    expect_sum(run, COPY, PEAK, 100001 + 50000);
    expect_sum(run, COPY, REACHABLE, 50000);
    expect_sum(run, COPY, FREED_UNINVOKED, 100001);
    const json_t *timeline = json_at(run.process, "timeline");
    cr_expect(json_array_size(timeline) > 10 && json_array_size(timeline) <= 512);
    cr_expect_eq(integer_at(json_array_get(timeline, json_array_size(timeline) - 1), "1"), 50000);
}

Test(counts, are_exact_on_many_threads)
{
    struct recording run = RECORD(build("events", NULL), "threads", "300000");
    expect_sum(run, COPY, COUNT, 8L * 300100);
    expect_sum(run, COPY, FREED, 8L * 300100);
    expect_sum(run, COPY, INVOCATIONS, 8L * 300000);
    expect_sum(run, COPY, FREED_ELSEWHERE, 800);
}

Test(counts, the_peak_of_quiet_threads_is_their_sum)
{
    struct recording run = RECORD(build("events", NULL), "threads", "10");
    cr_expect_eq(integer_at(run.process, "peak_blocks"), 800);
}

static void expect_ledger(int rounds)
{
    struct recording run = RECORD(build("events", NULL), "ledger", scratch_printf("%d", rounds));
    const json_t *member = json_at(run.process, "leaks.0.members.0");
    const json_int_t expected[][2] = {{BP_SITE_RETAIN, rounds},
                                      {BP_SITE_RELEASE, rounds},
                                      {BP_SITE_RETAIN, 1},
                                      {BP_SITE_RELEASE, 1}};
    cr_expect_eq(integer_at(member, "references"), 1);
    cr_assert_eq(json_array_size(json_at(member, "ledger")), G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const json_t *line = json_array_get(json_at(member, "ledger"), i);
        const json_t *site =
            json_array_get(json_at(run.process, "sites"), (size_t)integer_at(line, "0"));
        cr_expect_eq(column_of(site, BP_COLUMN_KIND), expected[i][0]);
        cr_expect_eq(integer_at(line, "1"), expected[i][1]);
    }
}

Test(counts, a_ledger_of_four_events_fits_in_its_note)
{
    expect_ledger(1);
}

Test(counts, a_ledger_sums_any_number_of_events_by_site)
{
    expect_ledger(5000);
}

Test(counts, a_forked_child_reports_its_own_copies_and_not_its_parents_leak)
{
    struct profiled run =
        run_preloaded((struct command){.argv = LIST(build("events", NULL), "forked", "7")});
    cr_assert_eq(count_files(run.profiles), 2);
    for (const char *const *path = scratch_list(run.profiles); *path; path++) {
        const json_t *process = json_at(parse_json(scratch_read(*path)), "processes.0");
        json_int_t copies = column_sum(process, BP_SITE_COPY, BP_COLUMN_COUNT);
        cr_expect(copies == 1 || copies == 7);
        cr_expect_eq(json_array_size(json_at(process, "leaks")), copies == 1);
        cr_expect(json_is_true(json_at(process, "verdict")));
    }
}

static void expect_forwarding_to(enum blocks_runtime runtime)
{
    const char *program = program_build(
        (struct program){.source = "tests/preload/programs/events.c", .runtime = runtime});
    const char *const *forced = LIST("BLOCKPROF_RUNTIME=host");
    struct recording run =
        record((struct command){.argv = LIST(program, "nested", "1000"), .env = forced});
    cr_expect_str_eq(run.outcome.out, "nested done\n");
    cr_expect(has_caveat(run.process, "host-runtime"));
    cr_expect(json_is_true(json_at(run.process, "verdict")));
    expect_sum(run, COPY, COUNT, 2000);
    expect_sum(run, COPY, FREED, 2000);
    expect_sum(run, CELL_MOVE, COUNT, 1000);
    expect_sum(run, CELL_MOVE, FREED, 1000);

    run = record((struct command){.argv = LIST(program, "threads", "1000"), .env = forced});
    expect_sum(run, COPY, FREED, 8800);
    expect_sum(run, COPY, INVOCATIONS, 8000);
}

Test(counts, are_the_same_when_forwarded_to_debians_runtime)
{
    expect_forwarding_to(RUNTIME_DEBIAN);
}

Test(counts, are_the_same_when_forwarded_to_swifts_runtime)
{
    expect_forwarding_to(RUNTIME_SWIFT);
}
