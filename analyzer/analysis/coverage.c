#include "analyzer/analysis/coverage.h"

#include "analyzer/base/array.h"
#include "analyzer/base/text.h"

#include <inttypes.h>
#include <signal.h>

/* The caveats come first. */
enum cause {
    DROPPED = BP_CAVEAT_COUNT,
    UNGUARDED,
    KILLED,
    RUNNING,
    UNSCANNED,
    SANITIZED,
    CAUSE_COUNT
};

enum {
    ALL = (BP_KINDS_COUNTS << 1) - 1,
    AT_INVOCATION = 1 << BP_FINDING_STACK_ESCAPE | 1 << BP_FINDING_USE_AFTER_RELEASE |
                    1 << BP_FINDING_DANGLING_CAPTURE,
    UNRECORDED = 1 << BP_CAVEAT_LOST | 1 << BP_CAVEAT_NOT_PRELOADED | 1 << BP_CAVEAT_STATIC |
                 1 << BP_CAVEAT_PRIVILEGED | 1 << BP_CAVEAT_VALGRIND | 1 << BP_CAVEAT_CONFINED,
    MOST_NAMED_BLOCKS = 10,
};

/* What there must be in a process for a cause to hide anything. */
enum stake { ALWAYS, IF_USED, IF_ANY_ALIVE, IF_ANY_REACHABLE };

#define OR_IGNORE ", or pass --ignore-program if it is not under test"
#define OR_FAIL_ON ", or leave those kinds out with --fail-on"

/* clang-format off */
static const struct {
    unsigned kinds;
    enum stake stake;
    const char *fact, *mend;
} causes[CAUSE_COUNT] = {
    [BP_CAVEAT_HOST_RUNTIME] = {BP_KINDS_LATE, IF_USED,
        "ran on its own Blocks runtime, so late uses were not checked",
        "gate it with --fail-on stack-escape,leak,retain-cycle"},
    [BP_CAVEAT_UNPROFILED] = {ALL & ~BP_KINDS_UNRELEASED, ALWAYS,
        "was not profiled, so only the blocks alive in it were seen, without the stacks of their copies",
        "start it with 'blockprof run' for those" OR_FAIL_ON},
    [SANITIZED] = {BP_KINDS_UNRELEASED | BP_KINDS_LATE, IF_USED,
        "ran on its own Blocks runtime, so leaks and late uses were not checked",
        "gate it with --fail-on stack-escape, or for a sanitizer build pass --runtime own"},
    [BP_CAVEAT_OWN_RUNTIME] = {ALL, ALWAYS,
        "has a statically linked Blocks runtime that could not be found or patched",
        "test a build that is not stripped, with guards on" OR_IGNORE},
    [BP_CAVEAT_OPAQUE_HEAP] = {BP_KINDS_LOST, IF_ANY_REACHABLE,
        "has a heap that could not be read, so blocks that only freed memory points to count as reachable",
        "run it with glibc's malloc, or start it under the profiler with a shared jemalloc, tcmalloc or mimalloc"},
    [BP_CAVEAT_UNSTOPPED_THREAD] = {BP_KINDS_LOST, IF_ANY_REACHABLE,
        "has a thread that could not be paused, so its whole stack counted as reachable",
        "end that thread before the program exits"},
    [BP_CAVEAT_SCAN_FAILED] = {BP_KINDS_UNRELEASED, IF_ANY_ALIVE,
        "ended without a leak verdict: the scan could not read the memory map, or ran out of memory",
        "mount /proc, and leave the process some address space"},
    [BP_CAVEAT_NO_UNWINDER] = {BP_KINDS_LOST, IF_ANY_REACHABLE,
        "could not load libunwind, so stacks have one frame and all of each counted as reachable",
        "install it (Debian: libunwind8)"},
    [BP_CAVEAT_NO_GUARDS] = {AT_INVOCATION, ALWAYS,
        "had no guards, so invocations were neither counted nor checked for escapes and late uses",
        "leave guards on and install Zydis and libunwind" OR_FAIL_ON},
    [BP_CAVEAT_SANDBOXED] = {BP_KINDS_UNRELEASED, IF_ANY_ALIVE,
        "ended without a leak verdict: its seccomp filter forbids the scan",
        "test it with the filter off" OR_IGNORE},
    [BP_CAVEAT_LOST] = {ALL, ALWAYS,
        "uses Blocks, but its profile could not be written or was removed",
        "leave room in TMPDIR, keep cleaners away from it, and lift any limit on file size"},
    [BP_CAVEAT_NOT_PRELOADED] = {ALL, ALWAYS,
        "uses Blocks and was not profiled: it did not load the preload",
        "start it where it can read libblockprof.so and TMPDIR" OR_IGNORE},
    [BP_CAVEAT_STATIC] = {ALL, ALWAYS,
        "uses Blocks and was not profiled: it is statically linked",
        "link it without -static" OR_IGNORE},
    [BP_CAVEAT_PRIVILEGED] = {ALL, ALWAYS,
        "uses Blocks and was not profiled: it is setuid, setgid or has capabilities",
        "test a copy without those privileges" OR_IGNORE},
    [BP_CAVEAT_VALGRIND] = {ALL, ALWAYS,
        "uses Blocks and was not profiled: it ran under Valgrind",
        "run it without Valgrind" OR_IGNORE},
    [BP_CAVEAT_CONFINED] = {ALL, ALWAYS,
        "uses Blocks and was not profiled: a seccomp filter or a limit on memory left no room",
        "test it with the filter off and at least 64 MiB of address space" OR_IGNORE},
    [DROPPED] = {ALL, ALWAYS,
        "dropped events, so its counts are too low",
        "give it more memory and disk space, and no seccomp filter"},
    [UNGUARDED] = {AT_INVOCATION, ALWAYS,
        "has unguarded blocks, whose invocations were neither counted nor checked for escapes and late uses",
        "build with unwind tables and allow writable code" OR_FAIL_ON},
    [KILLED] = {ALL, IF_USED,
        "was killed before its leak verdict, so nothing is called a leak",
        "let it exit, or pass --allow-killed if the suite kills it on purpose"},
    [RUNNING] = {ALL, IF_USED,
        "was still running, so these are the counts so far and nothing is called a leak",
        "for a verdict, stop it and wait for it, or pass --allow-killed"},
    [UNSCANNED] = {BP_KINDS_UNRELEASED, IF_ANY_ALIVE,
        "ended without a leak verdict, so nothing is called a leak",
        "let it end by exit or _exit"},
};
/* clang-format on */

static const char *name_of(unsigned cause)
{
    static const char *const names[CAUSE_COUNT] = {
        [DROPPED] = "dropped", [UNGUARDED] = "unguarded",  [KILLED] = "no-verdict",
        [RUNNING] = "running", [UNSCANNED] = "no-verdict", [SANITIZED] = "host-runtime",
    };
    return cause < BP_CAVEAT_COUNT ? bp_caveat_names[cause] : names[cause];
}

bool bp_process_used_blocks(const struct bp_process *process)
{
    return process->site_count || process->misuse_count || process->swift ||
           bp_process_has(process, BP_CAVEAT_UNPROFILED);
}

bool bp_process_was_recorded(const struct bp_process *process)
{
    return !(process->caveats & UNRECORDED);
}

static enum stake highest_stake(const struct bp_profile *profile, const struct bp_process *process)
{
    if (bp_process_has(process, BP_CAVEAT_UNPROFILED) || process->swift)
        return IF_ANY_REACHABLE; /* a heap that cannot be read hides blocks and closures too */
    enum stake stake = bp_process_used_blocks(process) ? IF_USED : ALWAYS;
    for (size_t i = 0; i < process->site_count && stake < IF_ANY_REACHABLE; i++) {
        const struct bp_site *site = &profile->sites[process->first_site + i];
        if (bp_site_allocates(site) && site->count > site->freed)
            stake = site->reachable ? IF_ANY_REACHABLE : IF_ANY_ALIVE;
    }
    return stake;
}

/* A block whose function lies in no module, as an interpreter's does, is only remarked on. */
static bool used_unguarded_block(const struct bp_profile *profile, const struct bp_process *process)
{
    for (size_t i = 0; i < process->site_count && profile->has_unguarded; i++) {
        int32_t literal = profile->sites[process->first_site + i].literal;
        if (literal != BP_NONE && !profile->literals[literal].guarded)
            return true;
    }
    return false;
}

struct blindness {
    unsigned kinds[CAUSE_COUNT]; /* 0 where the cause does not apply */
};

static struct blindness examine(const struct bp_profile *profile, const struct bp_process *process)
{
    const unsigned explains_no_scan =
        1U << BP_CAVEAT_HOST_RUNTIME | 1U << BP_CAVEAT_SCAN_FAILED | 1U << BP_CAVEAT_SANDBOXED;
    bool lacks_verdict = !process->verdict && bp_process_was_recorded(process);
    bool has_ended = process->ending == BP_ENDING_EXIT || process->ending == BP_ENDING_EXEC;
    bool is_running = process->ending == BP_ENDING_RUNNING;
    bool had_guards = !bp_process_has(process, BP_CAVEAT_NO_GUARDS);
    bool is_remarkable =
        process->caveats || process->dropped || process->unguarded || lacks_verdict;
    enum stake stake = is_remarkable ? highest_stake(profile, process) : ALWAYS;
    bool applies[CAUSE_COUNT] = {
        [SANITIZED] = lacks_verdict && has_ended &&
                      bp_process_has(process, BP_CAVEAT_HOST_RUNTIME) &&
                      !(process->caveats & explains_no_scan & ~(1U << BP_CAVEAT_HOST_RUNTIME)),
        [DROPPED] = process->dropped,
        [UNGUARDED] = had_guards && (process->unguarded || used_unguarded_block(profile, process)),
        [KILLED] = lacks_verdict && !has_ended && !is_running,
        [RUNNING] = lacks_verdict && is_running,
        [UNSCANNED] = lacks_verdict && has_ended && !(process->caveats & explains_no_scan) &&
                      stake >= IF_ANY_ALIVE,
    };
    struct blindness blindness = {0};
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++) {
        bool hides = stake >= causes[cause].stake && (cause != UNGUARDED || process->unguarded);
        if (cause < BP_CAVEAT_COUNT ? bp_process_has(process, cause) : applies[cause])
            blindness.kinds[cause] = BP_KINDS_REMARKS | (hides ? causes[cause].kinds : 0);
    }
    if (applies[SANITIZED])
        blindness.kinds[BP_CAVEAT_HOST_RUNTIME] = 0;
    return blindness;
}

unsigned bp_unchecked_kinds(const struct bp_profile *profile, const struct bp_process *process)
{
    struct blindness blindness = examine(profile, process);
    unsigned kinds = 0;
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
        kinds |= blindness.kinds[cause];
    return kinds & ALL;
}

size_t bp_count_checked(const struct bp_profile *profile, unsigned kinds)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->process_count; i++)
        count += !(bp_unchecked_kinds(profile, &profile->processes[i]) & kinds);
    return count;
}

/* The processes that each cause hides something in. */
struct census {
    const struct bp_process *first[CAUSE_COUNT];
    size_t counts[CAUSE_COUNT];
};

static struct census take_census(const struct bp_profile *profile, unsigned kinds,
                                 const bool *left_out)
{
    struct census census = {0};
    for (size_t i = 0; i < profile->process_count; i++) {
        struct blindness blindness = examine(profile, &profile->processes[i]);
        for (unsigned cause = 0; cause < CAUSE_COUNT && !(left_out && left_out[i]); cause++) {
            if (blindness.kinds[cause] & kinds && !census.counts[cause]++)
                census.first[cause] = &profile->processes[i];
        }
    }
    return census;
}

static void name_unguarded_blocks(const struct bp_profile *profile, GString *text)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < profile->literal_count; i++) {
        const struct bp_literal *literal = &profile->literals[i];
        if (literal->guarded || !g_hash_table_add(named, (char *)literal->name))
            continue;
        size_t count = g_hash_table_size(named);
        if (count <= MOST_NAMED_BLOCKS + 1)
            g_string_append_printf(text, "%s %s", count > 1 ? "; the" : ": the",
                                   count > MOST_NAMED_BLOCKS ? "rest" : literal->name);
    }
}

static const char *describe(struct bp_profile *profile, const struct census *census, unsigned cause)
{
    const struct bp_process *first = census->first[cause];
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s (pid %" PRId64 ")", first->name, first->pid);
    if (census->counts[cause] > 1)
        g_string_append_printf(
            text, ", like %s,",
            bp_counted((int64_t)census->counts[cause] - 1, "other process").text);
    g_string_append_printf(text, " %s", causes[cause].fact);
    if (cause == KILLED && first->ending == BP_ENDING_SIGNAL && first->status < NSIG)
        g_string_append_printf(text, " (%s)", g_strsignal((int)first->status));
    if (cause == UNGUARDED)
        name_unguarded_blocks(profile, text);
    return bp_profile_format(profile, "%s", text->str);
}

struct bp_blind_spots bp_find_blind_spots(struct bp_profile *profile, unsigned kinds,
                                          const bool *left_out)
{
    struct census census = take_census(profile, kinds, left_out);
    struct bp_blind_spots spots = {0};
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++) {
        if (census.counts[cause])
            *BP_APPEND(spots.items, spots.count) =
                (struct bp_blind_spot){name_of(cause), describe(profile, &census, cause),
                                       causes[cause].mend, cause == KILLED || cause == RUNNING};
    }
    return spots;
}

const char *bp_why_less_was_seen(const struct bp_profile *old, struct bp_profile *new,
                                 unsigned kinds)
{
    struct census before = take_census(old, kinds, NULL), after = take_census(new, kinds, NULL);
    /* A server may be running in one profile, and killed in the other. */
    size_t cut_short = before.counts[KILLED] + before.counts[RUNNING];
    before.counts[KILLED] = cut_short - MIN(cut_short, after.counts[RUNNING]);
    before.counts[RUNNING] = cut_short;
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++) {
        if (after.counts[cause] > before.counts[cause])
            return describe(new, &after, cause);
    }
    return new->process_count ? NULL : "no process used Blocks";
}
