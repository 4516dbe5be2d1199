/* The rules of blocks as a compiler uses them. */
#include "tests/runtime/scenario.h"

SCENARIO_TEST_AT_O0_AND_O2(semantics, "semantics.c", plain_capture_keeps_the_value_it_had)
SCENARIO_TEST_AT_O0_AND_O2(semantics, "semantics.c",
                           block_variable_is_one_variable_before_and_after_the_move)
SCENARIO_TEST_AT_O0_AND_O2(semantics, "semantics.c", several_blocks_share_one_cell)
SCENARIO_TEST_AT_O0_AND_O2(semantics, "semantics.c", copying_a_global_block_returns_it)
SCENARIO_TEST_AT_O0_AND_O2(semantics, "semantics.c", copying_a_noescape_block_returns_it)
SCENARIO_TEST_AT_O0_AND_O2(semantics, "semantics.c", copying_a_stack_block_gives_a_new_one)
SCENARIO_TEST_AT_O0_AND_O2(semantics, "semantics.c", copying_a_heap_block_adds_a_reference)
SCENARIO_TEST_AT_O0_AND_O2(semantics, "semantics.c", captured_block_is_copied_with_its_holder)
SCENARIO_TEST_AT_O0_AND_O2(semantics, "semantics.c", block_in_a_block_variable_is_not_copied)
SCENARIO_TEST_AT_O0_AND_O2(semantics, "semantics.c",
                           object_is_retained_by_a_block_but_not_by_a_cell)
SCENARIO_TEST_AT_O0_AND_O2(semantics, "semantics.c", copy_keeps_the_type_and_accepts_commas)
