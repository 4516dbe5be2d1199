#include "analyzer/analysis/notes.h"

#include "analyzer/analysis/coverage.h"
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

static void note_blind_spots(struct bp_profile *profile, struct bp_notes *notes)
{
    struct bp_blind_spots spots = bp_find_blind_spots(profile, BP_KINDS_REMARKS, NULL);
    for (size_t i = 0; i < spots.count; i++) {
        const struct bp_blind_spot *spot = &spots.items[i];
        *BP_APPEND(notes->items, notes->count) = (struct bp_note){
            spot->name, bp_profile_format(profile, "%s.", spot->cause),
            bp_profile_format(profile, "%c%s.", g_ascii_toupper(*spot->mend), spot->mend + 1)};
    }
    g_free(spots.items);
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
            *BP_APPEND(notes->items, notes->count) = (struct bp_note){
                remark->kind, bp_profile_format(profile, "%s: %s.", module->path, remark->fact),
                remark->mend};
    }
}

struct bp_notes bp_find_notes(struct bp_profile *profile)
{
    struct bp_notes notes = {0};
    note_blind_spots(profile, &notes);
    note_symbols(profile, &notes);
    return notes;
}
