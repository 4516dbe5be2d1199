#include "tests/analyzer/views_support.h"

void build_view_program(const char *name, const char *flags)
{
    program_build((struct program){.source = scratch_printf(VIEW_PROGRAMS "%s.c", name),
                                   .flags = flags ? flags : "-O0 -g -pthread"});
}

const char *output_of(const char *const *argv)
{
    return command_succeed((struct command){.argv = argv}).out;
}
