/* The profile is written inside the user's process, and must not cost it much. */
#include "tests/preload/recording.h"

#include <sys/resource.h>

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
