#include "tests/preload/recording.h"
#include <signal.h>

Test(guards, patched_functions_compute_the_same_and_unsafe_ones_are_counted)
{
    const char *program = build("prologues", "-O2 -I" SOURCE_ROOT "/runtime/include");
    struct recording run = RECORD(program);
    cr_expect_str_eq(run.outcome.out, RUN_OK(program).out);
    expect_contains(run.outcome.out, "pointer kept: 1");
    cr_expect_eq(integer_at(run.process, "guarded"), 10);
    cr_expect_eq(integer_at(run.process, "unguarded"), 2);
    cr_expect_eq(column_sum(run.process, BP_SITE_INVOKE, BP_COLUMN_COUNT), 100);
}

Test(guards, can_be_turned_off)
{
    struct recording run = record((struct command){
        .argv = LIST(build("events", NULL), "churn", "5"), .env = LIST("BLOCKPROF_GUARDS=0")});
    cr_expect(has_caveat(run.process, "no-guards"));
    cr_expect(json_is_false(json_at(run.profile, "literals.0.guarded")));
    cr_expect_eq(column_sum(run.process, BP_SITE_COPY, BP_COLUMN_COUNT), 5);
    cr_expect_eq(column_sum(run.process, BP_SITE_COPY, BP_COLUMN_INVOCATIONS), 0);
}

static struct recording expect_one_misuse(const char *scenario, const char *kind)
{
    struct recording run = RECORD(build("misuses", NULL), scenario, "1000000");
    cr_assert_eq(json_array_size(json_at(run.process, "misuses")), 1);
    cr_expect_str_eq(string_at(run.process, "misuses.0.kind"), kind);
    cr_expect_eq(integer_at(run.process, "misuses.0.count"), 1000000);
    cr_expect_neq(integer_at(run.process, "misuses.0.literal"), BP_NONE);
    return run;
}

Test(misuses, a_million_calls_of_a_dead_block_are_one_entry)
{
    struct recording run = expect_one_misuse("escape", "stack-escape");
    cr_expect_str_eq(string_at(run.process, "misuses.0.evidence"), "below-stack");
    cr_expect_neq(integer_at(run.process, "misuses.0.ended"), BP_NONE);
}

Test(misuses, our_frames_do_not_overwrite_a_dead_block_just_below_the_stack)
{
    cr_expect_str_eq(expect_one_misuse("underfoot", "stack-escape").outcome.out, "1000001000000\n");
}

Test(misuses, a_late_call_names_the_copy_and_the_release_and_not_the_blocks_inside)
{
    struct recording run = expect_one_misuse("late_call", "use-after-release");
    cr_expect_eq(integer_at(run.process, "misuses.0.copy_site"), 0);
    cr_expect_eq(integer_at(run.process, "misuses.0.release_site"),
                 integer_at(run.process, "sites.0.8"));
}

Test(misuses, late_releases_leave_the_counts_right)
{
    struct recording run = expect_one_misuse("late_release", "over-release");
    cr_expect_eq(column_sum(run.process, BP_SITE_COPY, BP_COLUMN_FREED), 1);
}

Test(misuses, a_crash_through_a_live_structure_is_not_called_an_escape)
{
    const char *flags[] = {"-O0", "-O2"};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        struct recording run = RECORD(build("misuses", flags[i]), "bad_pointer", "1");
        cr_expect_eq(run.outcome.signal, SIGSEGV);
        cr_expect_eq(json_array_size(json_at(run.process, "misuses")), 0);
    }
}
