/* tests/runtime/scenario.h: runs one named scenario of a program in tests/runtime/programs. */
#pragma once

#include "tests/support/support.h"

#define PROGRAMS "tests/runtime/programs/"

/* Builds the program for our runtime. Fails the test if a check in the scenario fails. */
static inline void run_scenario(const char *file, const char *flags, const char *scenario)
{
    const char *source = scratch_printf(PROGRAMS "%s", file);
    RUN_OK(program_build((struct program){source, flags, RUNTIME_OURS, NULL, NULL}), scenario);
}

/* A test that has the name of its scenario. */
#define SCENARIO_TEST(suite, file, scenario)                                                       \
    Test(suite, scenario)                                                                          \
    {                                                                                              \
        run_scenario(file, "-O2 -g", #scenario);                                                   \
    }

/* The same, with and without optimisation, which changes what the compiler leaves to us. */
#define SCENARIO_TEST_AT_O0_AND_O2(suite, file, scenario)                                          \
    Test(suite, scenario)                                                                          \
    {                                                                                              \
        run_scenario(file, "-O0 -g", #scenario);                                                   \
        run_scenario(file, "-O2 -g", #scenario);                                                   \
    }
