#include "tests/runtime/scenario.h"

SCENARIO_TEST(footprint, "footprint.c", burst_released_in_order_goes_back)
SCENARIO_TEST(footprint, "footprint.c", burst_released_in_scattered_order_goes_back)
SCENARIO_TEST(footprint, "footprint.c", producer_and_consumer_reach_a_steady_size)
SCENARIO_TEST(footprint, "footprint.c", short_threads_reach_a_steady_size)
SCENARIO_TEST(footprint, "footprint.c", out_of_memory_gives_null_and_passes)

static long kib_for_a_million_blocks(enum blocks_runtime runtime)
{
    const char *program =
        program_build((struct program){.source = PROGRAMS "footprint.c", .runtime = runtime});
    return strtol(RUN_OK(program, "print_the_cost_of_a_million_blocks").out, NULL, 10);
}

Test(footprint, million_blocks_take_no_more_than_on_the_stock_runtime)
{
    long stock = kib_for_a_million_blocks(RUNTIME_DEBIAN);
    long ours = kib_for_a_million_blocks(RUNTIME_OURS);
    cr_expect_gt(ours, 0);
    cr_expect_leq(ours, stock + stock / 500, "%ld KiB against %ld KiB", ours, stock);
}
