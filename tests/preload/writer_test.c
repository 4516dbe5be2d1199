/* The profile is written inside the user's process, and must not cost it much. */
#include "tests/preload/recording.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

/* Of any command so far. */
static long highest_peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_maxrss;
}

Test(writer, a_state_of_many_chunks_is_saved_whole_in_little_more_memory)
{
    struct command command = {.argv = LIST(build("many_stacks", NULL)),
                              .env = LIST("BLOCKPROF_JSON=0")};
    json_t *of_state = report_json(run_preloaded(command).profiles);
    long without_json = highest_peak_kib();
    command.env = NULL;
    struct recording run = record(command);
    cr_expect_lt(highest_peak_kib(), without_json * 5 / 4);
    cr_expect_eq(column_sum(run.process, BP_SITE_COPY, BP_COLUMN_FREED), 1 << 16);
    cr_expect_eq(integer_at(of_state, "totals.copying_stacks"), 1 << 16);
}

static struct profiled grow_call_tree(const char *twice)
{
    return run_preloaded((struct command){.argv = LIST(build("call_tree", "-O0"), twice),
                                          .env = LIST("BLOCKPROF_JSON=0")});
}

Test(writer, old_records_do_not_stay_in_the_programs_memory)
{
    struct profiled run = grow_call_tree(NULL);
    struct stat state;
    cr_assert_eq(stat(scratch_list(run.profiles)[0], &state), 0);
    cr_expect_lt(strtol(run.outcome.out, NULL, 10) * 1024, state.st_size / 2);
}

Test(writer, old_records_go_on_counting)
{
    json_t *report = report_json(grow_call_tree("twice").profiles);
    cr_expect_eq(integer_at(report, "totals.copying_stacks"), 1 << 17);
    cr_expect_eq(integer_at(report, "totals.copies"), 2 << 17);
    cr_expect_eq(integer_at(report, "hot_spots.0.run_us.samples"), 2 << 17);
}
