/* analyzer/launch/program_file.h: what a program's file says about whether it can be profiled. */
#pragma once
#include <stdbool.h>

struct bp_program_file { /* all zero for a script, or a file that cannot be read */
    bool is_static, is_privileged, uses_blocks;
};

struct bp_program_file bp_inspect_program(const char *path);
