/* What timing a call may not change, and what it records. */
#include "tests/preload/recording.h"

enum { TIME_SITE, TIME_KIND, TIME_COUNT, TIME_TOTAL, TIME_SAMPLES };

static json_int_t time_sum(const json_t *process, enum bp_time_kind kind, size_t column)
{
    json_int_t sum = 0;
    const json_t *times = json_at(process, "times");
    for (size_t i = 0; i < json_array_size(times); i++) {
        const json_t *row = json_array_get(times, i);
        if (json_integer_value(json_array_get(row, TIME_KIND)) == kind)
            sum += json_integer_value(json_array_get(row, column));
    }
    return sum;
}

static const char *build_timed_calls(const char *flags)
{
    return program_build(
        (struct program){.source = "tests/preload/programs/timed_calls.cpp", .flags = flags});
}

Test(times, a_timed_call_may_end_in_any_way)
{
    for (const char *const *flags =
             LIST("-O0 -g", "-O2 -g", "-O2 -static-libgcc -static-libstdc++");
         *flags; flags++) {
        const char *program = build_timed_calls(*flags);
        struct recording timed =
            record((struct command){.argv = LIST(program), .env = LIST("BLOCKPROF_TIMES=always")});
        cr_expect_eq(timed.outcome.status, 0, "%s: %s", *flags, timed.outcome.err);
        cr_expect_str_eq(timed.outcome.out, RUN_OK(program).out);
        cr_expect_geq(time_sum(timed.process, BP_TIME_RUN, TIME_SAMPLES), 5);
    }
}

Test(times, an_exception_passes_a_timed_call_with_libunwind_as_the_unwinder)
{
    const char *program = build_timed_calls("-O2 -Wl,--no-as-needed -lunwind");
    struct recording timed = record((struct command){.argv = LIST(program, "exceptions"),
                                                     .env = LIST("BLOCKPROF_TIMES=always")});
    cr_expect_eq(timed.outcome.status, 0, "%s", timed.outcome.err);
    cr_expect_str_eq(timed.outcome.out, RUN_OK(program, "exceptions").out);
}

Test(times, come_from_the_kernel_when_the_program_has_a_clock_of_its_own)
{
    struct recording run = RECORD(build("fake_clock", "-O2 -rdynamic"));
    cr_expect_str_eq(run.outcome.out, "0 readings\n");
    cr_expect_geq(integer_at(run.process, "started_us"), g_get_real_time() - G_TIME_SPAN_HOUR);
}

Test(times, a_setting_turns_them_off)
{
    struct recording untimed = record(
        (struct command){.argv = LIST(build_timed_calls(NULL)), .env = LIST("BLOCKPROF_TIMES=0")});
    cr_expect_eq(json_array_size(json_at(untimed.process, "times")), 0);
    cr_expect_gt(column_sum(untimed.process, BP_SITE_COPY, BP_COLUMN_INVOCATIONS), 40);
}

Test(times, runs_are_not_timed_in_a_program_that_could_see_the_stub)
{
    struct recording run = RECORD(build_timed_calls(NULL));
    cr_expect_eq(time_sum(run.process, BP_TIME_RUN, TIME_SAMPLES), 0);
    cr_expect_gt(time_sum(run.process, BP_TIME_WAIT, TIME_SAMPLES), 0);
}
