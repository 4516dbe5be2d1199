#include "analyzer/gate/gather.h"

#include "analyzer/analysis/coverage.h"
#include "analyzer/base/processes.h"
#include "analyzer/base/text.h"
#include "analyzer/gate/bystanders.h"
#include "analyzer/gate/salvage.h"
#include "analyzer/image/leak_scan.h"
#include "analyzer/profile/load.h"
#include "preload/format/state_layout.h"

#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long processes that outlive the command get to finish. A daemon must not hang the gate. */
enum { GRACE_MS = 2000 };

static bool is_silent(const struct bp_gathered *gathered)
{
    for (size_t i = 0; i < gathered->profile->process_count; i++) {
        if (bp_process_used_blocks(&gathered->profile->processes[i]))
            return false;
    }
    return gathered->gaps.count == 0;
}

static void read_saved(struct bp_gathered *gathered, const struct bp_arguments *arguments)
{
    struct bp_gaps *gaps = &gathered->gaps;
    gathered->profile = bp_load_readable(arguments->operands, arguments->operand_count, gaps);
    g_autofree char *program = g_find_program_in_path(arguments->operands[0]);
    if (program && gaps->count && !gathered->profile->process_count)
        bp_error_mend(gaps->items, "to run a command, put -- before it");
}

/* Returns true if any process that was running has ended since. */
static bool wait_for_stragglers(const struct bp_profile *profile)
{
    int64_t deadline_us = g_get_monotonic_time() + GRACE_MS * G_TIME_SPAN_MILLISECOND;
    bool any_ended = false;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct bp_process *process = &profile->processes[i];
        if (process->ending != BP_ENDING_RUNNING)
            continue;
        struct pollfd ending = {(int)syscall(SYS_pidfd_open, (pid_t)process->pid, 0), POLLIN, 0};
        int64_t left_ms = (deadline_us - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;
        any_ended |= ending.fd < 0 || poll(&ending, 1, (int)MAX(left_ms, 0)) > 0;
        if (ending.fd >= 0)
            close(ending.fd);
    }
    return any_ended;
}

/* A daemon is judged as it stands, and its verdict takes the place of its state file. Returns true
 * if any was. One that may not be traced is left as it is, which is a gap. */
static bool judge_daemons(const struct bp_profile *profile)
{
    bool any_judged = false;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct bp_process *process = &profile->processes[i];
        g_autoptr(GBytes) state =
            process->ending == BP_ENDING_RUNNING && bp_process_used_blocks(process)
                ? bp_scan_process((pid_t)process->pid, &(struct bp_error){0})
                : NULL;
        const struct bp_state_header *header = state ? g_bytes_get_data(state, NULL) : NULL;
        any_judged |= header && (int64_t)header->started_us == process->started_us &&
                      g_file_set_contents(process->origin, (const char *)header,
                                          (gssize)g_bytes_get_size(state), NULL);
    }
    return any_judged;
}

static struct bp_profile *collect(struct bp_launch *launch, struct bp_gaps *gaps)
{
    struct bp_error err = {0};
    struct bp_profile *profile = bp_launch_collect(launch, &err);
    bool (*const steps[])(const struct bp_profile *) = {wait_for_stragglers, judge_daemons};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (profile && !launch->interrupted && steps[i](profile)) {
            bp_profile_free(profile);
            profile = bp_launch_collect(launch, &err);
        }
    }
    return profile ? profile : bp_salvage(&launch->folder, 1, err, gaps);
}

static char *describe_failure(const char *program, int wait_status)
{
    g_autofree char *name = bp_printable(program, strlen(program));
    if (WIFSIGNALED(wait_status))
        return g_strdup_printf("%s was killed by a signal (%s)", name,
                               g_strsignal(WTERMSIG(wait_status)));
    int status = WEXITSTATUS(wait_status);
    return status ? g_strdup_printf("%s exited with status %d", name, status) : NULL;
}

/* Sets `silence` to what to say if no process used Blocks. */
static void run_command(struct bp_gathered *gathered, char *const *command,
                        const struct bp_launch_options *options, struct bp_error *silence)
{
    struct bp_launch *launch = &gathered->launch;
    struct bp_error err = {0};
    if (bp_launch(command, options, launch, &err)) {
        gathered->command_failure = describe_failure(command[0], launch->wait_status);
        gathered->profile = collect(launch, &gathered->gaps);
        if (launch->interrupted)
            bp_fail(bp_add_gap(&gathered->gaps), "the run was interrupted; let it finish");
        if (is_silent(gathered))
            bp_launch_explain_silence(launch, silence);
    } else {
        gathered->profile = bp_profile_new();
        *bp_add_gap(&gathered->gaps) = err;
        bp_launch_finish(launch);
    }
}

/* A core file may be named by a number too: ./1234. */
static struct bp_profile *scan(const struct bp_arguments *arguments, struct bp_error *err)
{
    const char *operand = arguments->operands[0];
    pid_t pid;
    g_autoptr(GBytes) state = bp_parse_pid(arguments, &pid, &(struct bp_error){0})
                                  ? bp_scan_process(pid, err)
                                  : bp_scan_core(operand, err);
    g_autoptr(bp_profile) profile = bp_profile_new();
    return state && bp_profile_load_bytes(profile, operand, g_bytes_get_data(state, NULL),
                                          g_bytes_get_size(state), err)
               ? g_steal_pointer(&profile)
               : NULL;
}

/* A scan is asked about memory alone, so it is no gap that it saw no events. */
static struct bp_gathered gather_scan(const struct bp_arguments *arguments,
                                      const struct bp_symbol_options *symbols,
                                      struct bp_policy policy, struct bp_error *err)
{
    struct bp_gathered gathered = {.profile = scan(arguments, err)};
    policy.kinds &= BP_KINDS_UNRELEASED;
    if (gathered.profile) {
        bp_symbolize(gathered.profile, symbols);
        bp_find_process_gaps(gathered.profile, &policy, &gathered.gaps);
    }
    return gathered;
}

struct bp_gathered bp_gather(const struct bp_arguments *arguments,
                             const struct bp_gather_options *options,
                             const struct bp_policy *policy, struct bp_error *err)
{
    if (options->is_scan)
        return gather_scan(arguments, &options->symbols, *policy, err);
    struct bp_gathered gathered = {0};
    struct bp_error silence = {"no process in the profiles used Blocks",
                               "profile a program that is built with -fblocks or uses Dispatch"};
    if (arguments->command)
        run_command(&gathered, arguments->command, &options->launch, &silence);
    else
        read_saved(&gathered, arguments);
    g_autofree bool *bystanders =
        options->only_findings ? bp_find_bystanders(gathered.profile) : NULL;
    struct bp_symbol_options symbols = options->symbols;
    symbols.unneeded = bystanders;
    bp_symbolize(gathered.profile, &symbols);
    bp_find_process_gaps(gathered.profile, policy, &gathered.gaps);
    if (is_silent(&gathered))
        *bp_add_gap(&gathered.gaps) = silence;
    /* A command may well build several programs at one path. */
    if (!arguments->command)
        bp_find_stale_builds(gathered.profile, &gathered.gaps);
    return gathered;
}

void bp_gathered_finish(struct bp_gathered *gathered, struct bp_error *unsaved)
{
    if (gathered->launch.folder && unsaved)
        bp_launch_keep(&gathered->launch, unsaved);
    else if (gathered->launch.folder)
        bp_launch_finish(&gathered->launch);
}

void bp_gathered_clear(struct bp_gathered *gathered)
{
    bp_profile_free(gathered->profile);
    g_free(gathered->gaps.items);
    g_free(gathered->command_failure);
}
