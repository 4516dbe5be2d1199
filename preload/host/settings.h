/* preload/host/settings.h: the BLOCKPROF_* variables. The parser depends on nothing else. */
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define BP_DEFAULT_OUTPUT "blockprof.%e.%p.json"

enum bp_runtime_choice { BP_RUNTIME_AUTO, BP_RUNTIME_OWN, BP_RUNTIME_HOST };
enum bp_times_choice { BP_TIMES_NEVER, BP_TIMES_UNSEEN, BP_TIMES_ALWAYS };

struct bp_settings {
    char output[PATH_MAX], programs[PATH_MAX];
    int json, children, guards; /* 0 or 1 */
    int times;                  /* enum bp_times_choice */
    int runtime;                /* enum bp_runtime_choice */
    int arguments;              /* 1 records the command line, which may hold passwords */
    int exit_code;              /* 0 leaves the status alone */
};

extern struct bp_settings bp_settings;

/* Sets every member. A variable that is mistyped keeps its default, and `complain` is told why. */
void bp_settings_parse(struct bp_settings *settings, char *const *environment,
                       void (*complain)(const char *variable, const char *problem));

/* Replaces %e, %p and %% in a pattern that the parser accepted. False if it does not fit. */
bool bp_expand_output(const char *pattern, const char *program, int pid, char *path, size_t size);
