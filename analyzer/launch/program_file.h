/* analyzer/launch/program_file.h: what a program's file says about whether it can be profiled. */
#pragma once
#include <stdbool.h>

struct bp_program_file { /* all zero for a script, or a file that cannot be read */
    bool is_static, is_privileged, has_own_runtime;
};

struct bp_program_file bp_inspect_program(const char *path);

/* The shared ASan library that the program links to, or NULL. Free it with g_free(). */
char *bp_needed_asan_runtime(const char *path);

bool bp_is_asan_runtime(const char *path);
