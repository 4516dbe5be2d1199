/* The profile is written inside the user's process, and must not cost it much. */
#include "tests/preload/recording.h"

#include <stdlib.h>
#include <sys/stat.h>

static struct profiled grow_call_tree(const char *twice)
{
    return run_preloaded((struct command){.argv = LIST(build("call_tree", "-O0"), twice),
                                          .env = LIST("BLOCKPROF_JSON=0")});
}

Test(writer, a_state_of_many_chunks_is_saved_whole_in_little_more_memory)
{
    long without_json = grow_call_tree(NULL).outcome.peak_kib;
    struct recording run = RECORD(scratch_path("call_tree"));
    cr_expect_lt(run.outcome.peak_kib, without_json * 5 / 4, "%ld KiB against %ld KiB",
                 run.outcome.peak_kib, without_json);
    cr_expect_eq(column_sum(run.process, BP_SITE_COPY, BP_COLUMN_FREED), 1 << 17);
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
