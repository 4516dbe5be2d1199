#include "preload/escapes/late_uses.h"
#include "preload/escapes/misuse.h"
#include "preload/tallies/catalog.h"

struct late_use {
    const struct Block_layout *block;
    const struct bp_object_note *note;
    struct bp_call call;
    enum bp_use use;
    struct bp_misuse_record *record;
};

static bp_ref cause_of(bp_ref site)
{
    bp_ref parent = ((const struct bp_site_record *)bp_record_at(site))->parent;
    return parent ? parent : site;
}

/* A released block that is called goes on to call the blocks that died with it. That is one bug. */
static bool died_with(const struct bp_misuse_record *earlier, const struct bp_misuse_record *misuse)
{
    return earlier && earlier->use == BP_USE_INVOKE && misuse->use == BP_USE_INVOKE &&
           misuse->release_site && bp_record_is_own(earlier->release_site) &&
           cause_of(earlier->release_site) == cause_of(misuse->release_site) &&
           earlier->literal != misuse->literal;
}

static void record(void *argument)
{
    static const struct bp_misuse_record *latest;
    struct late_use *late = argument;
    struct bp_position caller = bp_caller_of(late->call);
    struct bp_misuse_record misuse = {
        .kind = late->use == BP_USE_RELEASE ? BP_MISUSE_OVER_RELEASE : BP_MISUSE_USE_AFTER_RELEASE,
        .use = late->use,
        .literal = bp_catalog_literal(late->block),
    };
    if (bp_note_state(late->note) != BP_NOTE_UNUSED)
        misuse.copy_site = bp_note_site(late->note);
    if (bp_note_state(late->note) == BP_NOTE_RELEASED &&
        bp_record_is_a(late->note->last_release, BP_RECORD_SITE))
        misuse.release_site = late->note->last_release;
    if (!died_with(latest, &misuse))
        latest = late->record = bp_misuse_add(&misuse, &caller);
}

void bp_report_late_use(struct bp_context *context, const struct Block_layout *block,
                        const struct bp_object_note *note, struct bp_call call, enum bp_use use)
{
    struct late_use late = {block, note, call, use, NULL};
    uint64_t key = bp_mix((uint64_t)note->origin << 32 | note->last_release, use);
    if (bp_misuse_repeats(context, call, key))
        return;
    bp_exclusively(record, &late);
    bp_misuse_memorize(context, call, key, late.record);
}
