#include "analyzer/analysis/notes.h"

#include "analyzer/base/array.h"
#include "analyzer/base/text.h"

#include <inttypes.h>

/* `fact` follows the name of the process or module that it is about. */
struct remark {
    const char *kind, *fact, *mend;
};

static const struct remark caveat_remarks[BP_CAVEAT_COUNT] = {
    [BP_CAVEAT_HOST_RUNTIME] = {.fact = "calls were forwarded to the program's own Blocks runtime, "
                                        "so leaks and late uses were not checked"},
    [BP_CAVEAT_OWN_RUNTIME] = {.fact = "a linked-in Blocks runtime could not be found or patched, "
                                       "so calls to it were not seen",
                               .mend = "Do not strip it, and leave guards on."},
    [BP_CAVEAT_OPAQUE_HEAP] = {.fact = "the allocator's live chunks are unknown, so all its memory "
                                       "counted as reachable and leaks may be missed"},
    [BP_CAVEAT_UNSTOPPED_THREAD] = {.fact = "a thread could not be paused, so its whole stack "
                                            "counted as reachable and leaks may be missed"},
    [BP_CAVEAT_SCAN_FAILED] = {.fact = "the leak scan could not read the memory map, or ran out of "
                                       "memory",
                               .mend = "Mount /proc, and leave the process some address space."},
    [BP_CAVEAT_NO_UNWINDER] = {.fact = "libunwind could not be loaded, so stacks have one frame",
                               .mend = "Install it (Debian: libunwind8)."},
    [BP_CAVEAT_NO_GUARDS] = {.fact = "no code was patched, so invocations were neither counted nor "
                                     "checked",
                             .mend = "Leave guards on, and install Zydis (Debian: libzydis4.0)."},
    [BP_CAVEAT_SANDBOXED] = {.fact = "its seccomp filter forbids the leak scan"},
};

static const struct remark no_verdict_remarks[BP_ENDING_COUNT] = {
    [BP_ENDING_UNKNOWN] = {"no-verdict",
                           .fact = "killed before the leak scan, so nothing is called a leak"},
    [BP_ENDING_EXIT] = {"no-verdict",
                        .fact = "ended without a leak scan, so nothing is called a leak"},
    [BP_ENDING_EXEC] = {"no-verdict",
                        .fact = "replaced by exec before a leak scan, so nothing is called a "
                                "leak"},
    [BP_ENDING_SIGNAL] = {"no-verdict", .fact =
                                            "died of a signal before the leak scan, so nothing is "
                                            "called a leak"},
    [BP_ENDING_RUNNING] = {"running",
                           .fact = "still running, so these are the counts so far and nothing "
                                   "is called a leak"},
};

static const struct remark symbol_remarks[BP_SYMBOL_LEVEL_COUNT] = {
    [BP_SYMBOLS_MISSING] = {"missing", "the file was not found, so frames show as offsets",
                            "Pass --debug-dir or --sysroot, or run 'blockprof symbolize' on the "
                            "machine that has it."},
    [BP_SYMBOLS_REBUILT] = {"rebuilt",
                            "rebuilt since it was profiled, so frames show as offsets "
                            "rather than wrong lines",
                            "Record again, or pass --debug-dir with the original build's folder."},
    [BP_SYMBOLS_NAMES] = {"no-lines", "no debug information, so there are no lines or captures",
                          "Build with -g, or pass --debug-dir."},
};

/* Those that a remark applies to. */
struct subjects {
    const struct bp_process *first;
    int64_t count, sum;
};

static void include(struct subjects *subjects, const struct bp_process *process, int64_t amount)
{
    if (!amount)
        return;
    if (!subjects->count++)
        subjects->first = process;
    subjects->sum += amount;
}

static void add_note(struct bp_profile *profile, struct bp_notes *notes, const char *subject,
                     const struct remark *remark)
{
    *BP_APPEND(notes->items, notes->count) = (struct bp_note){
        remark->kind, bp_profile_format(profile, "%s: %s.", subject, remark->fact), remark->mend};
}

static void note_processes(struct bp_profile *profile, struct bp_notes *notes,
                           const struct subjects *subjects, struct remark remark)
{
    if (!subjects->count)
        return;
    g_autoptr(GString) subject = g_string_new(NULL);
    g_string_printf(subject, "%s (pid %" PRId64 ")", subjects->first->name, subjects->first->pid);
    if (subjects->count > 1)
        g_string_append_printf(subject, " and %s",
                               bp_counted(subjects->count - 1, "other process").text);
    add_note(profile, notes, subject->str, &remark);
}

/* With no live object there is no verdict to miss, and a caveat may have explained it already. */
static bool lacks_verdict(const struct bp_profile *profile, const struct bp_process *process)
{
    if (process->verdict || bp_process_has(process, BP_CAVEAT_HOST_RUNTIME) ||
        bp_process_has(process, BP_CAVEAT_SCAN_FAILED))
        return false;
    bool any_live = false;
    for (size_t i = 0; i < process->site_count; i++) {
        const struct bp_site *site = &profile->sites[process->first_site + i];
        any_live |= bp_site_allocates(site) && site->freed < site->count;
    }
    return any_live || process->ending != BP_ENDING_EXEC;
}

static void note_unguarded(struct bp_profile *profile, struct bp_notes *notes,
                           const struct subjects *processes)
{
    enum { MOST_NAMED = 10 };
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) fact = g_string_new(NULL);
    g_string_printf(fact, "%s unguarded, and so neither counted nor checked when invoked",
                    bp_counted(processes->sum, "block").text);
    for (size_t i = 0; i < profile->literal_count; i++) {
        const struct bp_literal *literal = &profile->literals[i];
        if (literal->guarded || !g_hash_table_add(named, (char *)literal->name))
            continue;
        size_t count = g_hash_table_size(named);
        if (count <= MOST_NAMED + 1)
            g_string_append_printf(fact, "%s %s", count > 1 ? ";" : ":",
                                   count > MOST_NAMED ? "and more" : literal->name);
    }
    note_processes(profile, notes, processes, (struct remark){"unguarded", fact->str, NULL});
}

static void note_gaps(struct bp_profile *profile, struct bp_notes *notes)
{
    struct subjects caveats[BP_CAVEAT_COUNT] = {0}, endings[BP_ENDING_COUNT] = {0};
    struct subjects dropped = {0}, unguarded = {0};
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct bp_process *process = &profile->processes[i];
        for (enum bp_caveat caveat = 0; caveat < BP_CAVEAT_COUNT; caveat++)
            include(&caveats[caveat], process, bp_process_has(process, caveat));
        include(&endings[process->ending], process, lacks_verdict(profile, process));
        include(&dropped, process, process->dropped);
        include(&unguarded, process, process->unguarded);
    }
    for (size_t i = 0; i < BP_ENDING_COUNT; i++)
        note_processes(profile, notes, &endings[i], no_verdict_remarks[i]);
    for (size_t i = 0; i < BP_CAVEAT_COUNT; i++) {
        const char *fact = caveat_remarks[i].fact ? caveat_remarks[i].fact : bp_caveat_names[i];
        note_processes(profile, notes, &caveats[i],
                       (struct remark){bp_caveat_names[i], fact, caveat_remarks[i].mend});
    }
    g_autofree char *lost = g_strdup_printf("%s could not be recorded, so counts are too low",
                                            bp_counted(dropped.sum, "event").text);
    note_processes(
        profile, notes, &dropped,
        (struct remark){"dropped", lost, "Make room on the disk that holds the profile."});
    note_unguarded(profile, notes, &unguarded);
}

/* Only modules with blocks of their own are expected to have lines. */
static void note_symbols(struct bp_profile *profile, struct bp_notes *notes)
{
    g_autofree bool *has_literals = g_new0(bool, profile->module_count + 1);
    for (size_t i = 0; i < profile->literal_count; i++) {
        if (profile->literals[i].invoke != BP_NONE)
            has_literals[profile->frames[profile->literals[i].invoke].module + 1] = true;
    }
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct bp_module *module = &profile->modules[i];
        const struct remark *remark = &symbol_remarks[module->symbols];
        if (remark->kind && !module->system &&
            (module->symbols != BP_SYMBOLS_NAMES || has_literals[i + 1]))
            add_note(profile, notes, module->path, remark);
    }
}

struct bp_notes bp_find_notes(struct bp_profile *profile)
{
    struct bp_notes notes = {0};
    note_gaps(profile, &notes);
    note_symbols(profile, &notes);
    return notes;
}
