#include "analyzer/analysis/notes.h"

#include "analyzer/analysis/coverage.h"
#include "analyzer/analysis/scope.h"
#include "analyzer/base/array.h"

/* `fact` follows the name of the module that it is about. */
struct remark {
    const char *kind, *fact, *mend;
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

static void note_blind_spots(struct bp_profile *profile, int32_t process, struct bp_notes *notes)
{
    g_autofree bool *left_out = g_new(bool, profile->process_count);
    for (size_t i = 0; i < profile->process_count; i++)
        left_out[i] = process != BP_NONE && i != (size_t)process;
    struct bp_blind_spots spots = bp_find_blind_spots(profile, BP_KINDS_REMARKS, left_out);
    for (size_t i = 0; i < spots.count; i++) {
        const struct bp_blind_spot *spot = &spots.items[i];
        *BP_APPEND(notes->items, notes->count) = (struct bp_note){
            spot->name, bp_profile_format(profile, "%s.", spot->cause),
            bp_profile_format(profile, "%c%s.", g_ascii_toupper(*spot->mend), spot->mend + 1)};
    }
    g_free(spots.items);
}

/* For each module from BP_NONE up: whether it is the process's program, or on one of its stacks. */
static bool *find_modules_used(const struct bp_profile *profile, int32_t process)
{
    bool *is_used = g_new0(bool, profile->module_count + 1);
    g_autofree bool *was_walked = g_new0(bool, profile->stack_count);
    struct bp_rows sites = bp_scope_of(profile, process).sites;
    is_used[profile->processes[process].executable + 1] = true;
    BP_FOR_EACH_ROW (i, sites) {
        for (int32_t stack = profile->sites[i].stack; stack != BP_NONE && !was_walked[stack];
             stack = profile->stacks[stack].parent) {
            was_walked[stack] = true;
            is_used[profile->frames[profile->stacks[stack].frame].module + 1] = true;
        }
    }
    return is_used;
}

/* Only modules with blocks of their own are expected to have lines. */
static void note_symbols(struct bp_profile *profile, int32_t process, struct bp_notes *notes)
{
    g_autofree bool *is_used = process == BP_NONE ? NULL : find_modules_used(profile, process);
    g_autofree bool *has_literals = g_new0(bool, profile->module_count + 1);
    for (size_t i = 0; i < profile->literal_count; i++) {
        if (profile->literals[i].invoke != BP_NONE)
            has_literals[profile->frames[profile->literals[i].invoke].module + 1] = true;
    }
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct bp_module *module = &profile->modules[i];
        const struct remark *remark = &symbol_remarks[module->symbols];
        if (remark->kind && !module->system && (!is_used || is_used[i + 1]) &&
            (module->symbols != BP_SYMBOLS_NAMES || has_literals[i + 1]))
            *BP_APPEND(notes->items, notes->count) = (struct bp_note){
                remark->kind, bp_profile_format(profile, "%s: %s.", module->path, remark->fact),
                remark->mend};
    }
}

struct bp_notes bp_find_notes(struct bp_profile *profile, int32_t process)
{
    struct bp_notes notes = {0};
    if (!profile->process_count)
        *BP_APPEND(notes.items, notes.count) = (struct bp_note){
            "no-process", "The profile holds no process, so nothing was counted or checked.",
            "Profile a program that is built with -fblocks or uses Dispatch."};
    note_blind_spots(profile, process, &notes);
    note_symbols(profile, process, &notes);
    return notes;
}
