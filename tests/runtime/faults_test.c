/* Throws and long chains, where other runtimes leak or crash. */
#include "tests/runtime/scenario.h"

SCENARIO_TEST_AT_O0_AND_O2(exceptions, "exceptions.cpp", throw_among_captures_and_cells)
SCENARIO_TEST_AT_O0_AND_O2(exceptions, "exceptions.cpp", throw_halfway_through_nested_blocks)
SCENARIO_TEST_AT_O0_AND_O2(exceptions, "exceptions.cpp", throw_gives_back_references_to_heap_blocks)
SCENARIO_TEST_AT_O0_AND_O2(exceptions, "exceptions.cpp", thread_exit_inside_a_copy_is_undone)
SCENARIO_TEST_AT_O0_AND_O2(exceptions, "exceptions.cpp",
                           throw_from_a_dispose_helper_frees_the_block)

SCENARIO_TEST_AT_O0_AND_O2(chains, "chains.cpp", long_chains_on_the_main_stack)
SCENARIO_TEST_AT_O0_AND_O2(chains, "chains.cpp", long_chains_on_the_smallest_thread_stack)
SCENARIO_TEST_AT_O0_AND_O2(chains, "chains.cpp", long_chains_on_a_coroutine_stack)
SCENARIO_TEST_AT_O0_AND_O2(chains, "chains.cpp", ordinary_depths_are_destroyed_depth_first)
SCENARIO_TEST_AT_O0_AND_O2(chains, "chains.cpp",
                           variable_whose_constructor_copies_a_block_that_uses_it)
