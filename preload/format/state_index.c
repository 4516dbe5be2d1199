#include "preload/format/state_index.h"
#include "preload/format/json_memory.h"

struct bp_unit_note {
    int32_t number;
    uint8_t type;  /* of the record that starts here, or 0 */
    uint8_t users; /* of a stack: 2 once it is named or forks, and so needs an entry */
};

static const char damaged[] = "the state file is damaged";

static const size_t least_size[BP_RECORD_TYPE_END] = {
    [BP_RECORD_PADDING] = sizeof(struct bp_record),
    [BP_RECORD_ARGUMENT] = sizeof(struct bp_argument_record),
    [BP_RECORD_MODULE] = sizeof(struct bp_module_record),
    [BP_RECORD_FRAME] = sizeof(struct bp_frame_record),
    [BP_RECORD_STACK] = sizeof(struct bp_stack_record),
    [BP_RECORD_LITERAL] = sizeof(struct bp_literal_record),
    [BP_RECORD_SITE] = sizeof(struct bp_site_record),
    [BP_RECORD_TALLY] = sizeof(struct bp_tally),
    [BP_RECORD_MISUSE] = sizeof(struct bp_misuse_record),
    [BP_RECORD_LEAK] = sizeof(struct bp_leak_record),
    [BP_RECORD_MEMBER] = sizeof(struct bp_member_record),
    [BP_RECORD_LEDGER] = sizeof(struct bp_ledger_record),
    [BP_RECORD_STEP] = sizeof(struct bp_step_record),
};

static struct bp_unit_note *note_of(const struct bp_state_index *index, bp_ref ref)
{
    size_t unit = (bp_ref)(ref - index->header->base);
    return ref && unit < index->size / BP_UNIT ? &index->notes[unit] : NULL;
}

const void *bp_state_record(const struct bp_state_index *index, bp_ref ref)
{
    return (const char *)index->header + (size_t)(bp_ref)(ref - index->header->base) * BP_UNIT;
}

bp_ref bp_state_ref(const struct bp_state_index *index, const void *record)
{
    return index->header->base + ((const char *)record - (const char *)index->header) / BP_UNIT;
}

int64_t bp_state_number(const struct bp_state_index *index, bp_ref ref)
{
    const struct bp_unit_note *note = note_of(index, ref);
    return note && note->type ? note->number : BP_NONE;
}

const struct bp_record *bp_state_next(const struct bp_state_index *index,
                                      const struct bp_record *record)
{
    const char *next = record ? (const char *)record + (size_t)record->units * BP_UNIT
                              : (const char *)(index->header + 1);
    return next < (const char *)index->header + index->size ? (const struct bp_record *)next : NULL;
}

static bool names(const struct bp_state_index *index, bp_ref ref, enum bp_record_type type)
{
    const struct bp_unit_note *note = note_of(index, ref);
    return note && note->type == type;
}

static bool may_name(const struct bp_state_index *index, bp_ref ref, enum bp_record_type type)
{
    return !ref || names(index, ref, type);
}

static bool use_stack(struct bp_state_index *index, bp_ref stack, uint8_t users)
{
    if (!names(index, stack, BP_RECORD_STACK))
        return !stack;
    struct bp_unit_note *note = note_of(index, stack);
    if (note->users < 2)
        note->users += users;
    return true;
}

static bool site_is_sound(struct bp_state_index *index, const struct bp_site_record *site)
{
    return site->kind < BP_SITE_KIND_COUNT && use_stack(index, site->stack, 2) &&
           may_name(index, site->literal, BP_RECORD_LITERAL) &&
           may_name(index, site->parent, BP_RECORD_SITE);
}

static bool misuse_is_sound(struct bp_state_index *index, const struct bp_misuse_record *misuse)
{
    return misuse->kind < BP_MISUSE_KIND_COUNT && misuse->use < BP_USE_COUNT &&
           misuse->evidence < BP_EVIDENCE_COUNT && use_stack(index, misuse->stack, 2) &&
           may_name(index, misuse->literal, BP_RECORD_LITERAL) &&
           may_name(index, misuse->copy_site, BP_RECORD_SITE) &&
           may_name(index, misuse->release_site, BP_RECORD_SITE) &&
           may_name(index, misuse->ended, BP_RECORD_FRAME);
}

static bool is_sound(struct bp_state_index *index, const void *record)
{
    const struct bp_module_record *module = record;
    const struct bp_stack_record *stack = record;
    const struct bp_literal_record *literal = record;
    const struct bp_member_record *member = record;
    switch (((const struct bp_record *)record)->type) {
    case BP_RECORD_MODULE:
        return module->build_id_size <= sizeof module->build_id;
    case BP_RECORD_FRAME:
        return may_name(index, ((const struct bp_frame_record *)record)->module, BP_RECORD_MODULE);
    case BP_RECORD_STACK:
        return use_stack(index, stack->parent, 1) && names(index, stack->frame, BP_RECORD_FRAME);
    case BP_RECORD_LITERAL:
        return names(index, literal->invoke, BP_RECORD_FRAME) &&
               may_name(index, literal->builder, BP_RECORD_FRAME);
    case BP_RECORD_SITE:
        return site_is_sound(index, record);
    case BP_RECORD_TALLY:
        return names(index, ((const struct bp_tally *)record)->site, BP_RECORD_SITE);
    case BP_RECORD_MISUSE:
        return misuse_is_sound(index, record);
    case BP_RECORD_MEMBER:
        return member->role < BP_ROLE_COUNT && names(index, member->site, BP_RECORD_SITE);
    case BP_RECORD_LEDGER:
        return may_name(index, ((const struct bp_ledger_record *)record)->site, BP_RECORD_SITE);
    case BP_RECORD_STEP:
        return may_name(index, ((const struct bp_step_record *)record)->site, BP_RECORD_SITE);
    default:
        return true;
    }
}

static bool check_records(struct bp_state_index *index)
{
    for (const struct bp_record *record = NULL; (record = bp_state_next(index, record));) {
        size_t offset = (size_t)((const char *)record - (const char *)index->header);
        size_t size = (size_t)record->units * BP_UNIT;
        if (!record->type || record->type >= BP_RECORD_TYPE_END ||
            size < least_size[record->type] || size > index->size - offset ||
            !is_sound(index, record))
            return false;
        index->notes[offset / BP_UNIT].type = (uint8_t)record->type;
    }
    return may_name(index, index->header->executable, BP_RECORD_MODULE);
}

static void number_records(struct bp_state_index *index)
{
    for (const struct bp_record *record = NULL; (record = bp_state_next(index, record));) {
        struct bp_unit_note *note = note_of(index, bp_state_ref(index, record));
        bool left_out = record->type == BP_RECORD_STACK && note->users < 2;
        note->number = left_out ? BP_NONE : (int32_t)index->counts[record->type]++;
    }
}

static void start_row(const struct bp_state_index *index, const struct bp_site_record *site,
                      int64_t *column)
{
    column[BP_COLUMN_KIND] = site->kind;
    column[BP_COLUMN_STACK] = bp_state_number(index, site->stack);
    column[BP_COLUMN_LITERAL] = bp_state_number(index, site->literal);
    column[BP_COLUMN_PARENT] = bp_state_number(index, site->parent);
    column[BP_COLUMN_SIZE] = bp_clamp_count(site->size);
    column[BP_COLUMN_PEAK] = site->peak;
    column[BP_COLUMN_LAST_RELEASE] = BP_NONE;
    column[BP_COLUMN_REACHABLE] = index->header->verdict ? bp_clamp_count(site->reachable) : 0;
    column[BP_COLUMN_RISES] = site->rises;
    column[BP_COLUMN_PEAK_US] = site->rises ? bp_clamp_count(site->peak_us) : 0;
}

static void add(int64_t *sum, uint64_t amount)
{
    *sum = (int64_t)((uint64_t)*sum + amount);
}

static void add_tally(const struct bp_state_index *index, const struct bp_tally *tally,
                      int64_t *column)
{
    bool changed_since_peak = tally->peak_mark == index->header->peak_bytes;
    add(&column[BP_COLUMN_COUNT], tally->count);
    add(&column[BP_COLUMN_FREED], tally->freed);
    add(&column[BP_COLUMN_INVOCATIONS], tally->invocations);
    add(&column[BP_COLUMN_FREED_AT_ONCE], tally->freed_at_once);
    add(&column[BP_COLUMN_FREED_UNINVOKED], tally->freed_uninvoked);
    add(&column[BP_COLUMN_FREED_ELSEWHERE], tally->freed_elsewhere);
    add(&column[BP_COLUMN_AT_PEAK],
        changed_since_peak ? (uint64_t)tally->at_peak : tally->count - tally->freed);
    if (names(index, tally->last_release, BP_RECORD_SITE))
        column[BP_COLUMN_LAST_RELEASE] = bp_state_number(index, tally->last_release);
}

static void confine(int64_t *value, int64_t least, int64_t most)
{
    *value = *value < least ? least : *value > most ? most : *value;
}

/* A running process changes its counts while they are read, one before another. */
static void reconcile(int64_t *column)
{
    bool makes_objects =
        column[BP_COLUMN_KIND] == BP_SITE_COPY || column[BP_COLUMN_KIND] == BP_SITE_CELL_MOVE;
    confine(&column[BP_COLUMN_COUNT], 0, INT64_MAX);
    confine(&column[BP_COLUMN_INVOCATIONS], 0, INT64_MAX);
    int64_t made = makes_objects ? column[BP_COLUMN_COUNT] : 0;
    confine(&column[BP_COLUMN_FREED], 0, made);
    int64_t freed = column[BP_COLUMN_FREED];
    confine(&column[BP_COLUMN_FREED_AT_ONCE], 0, freed);
    confine(&column[BP_COLUMN_FREED_UNINVOKED], 0, freed);
    confine(&column[BP_COLUMN_FREED_ELSEWHERE], 0, freed);
    confine(&column[BP_COLUMN_REACHABLE], 0, made - freed);
    confine(&column[BP_COLUMN_PEAK], made - freed, made);
    confine(&column[BP_COLUMN_AT_PEAK], 0, column[BP_COLUMN_PEAK]);
}

static void sum_sites(struct bp_state_index *index)
{
    for (const struct bp_record *record = NULL; (record = bp_state_next(index, record));) {
        const struct bp_tally *tally = (const void *)record;
        if (record->type != BP_RECORD_SITE && record->type != BP_RECORD_TALLY)
            continue;
        bool is_site = record->type == BP_RECORD_SITE;
        int64_t row = bp_state_number(index, is_site ? bp_state_ref(index, record) : tally->site);
        if (is_site)
            start_row(index, (const void *)record, index->rows[row].column);
        else
            add_tally(index, tally, index->rows[row].column);
    }
    for (uint32_t row = 0; row < index->counts[BP_RECORD_SITE]; row++)
        reconcile(index->rows[row].column);
}

const char *bp_state_index_build(struct bp_state_index *index, const void *bytes, size_t size)
{
    static const char truncated[] = "the state file is truncated";
    static const char too_large[] = "the state file does not fit in memory";
    const struct bp_state_header *header = bytes;
    *index = (struct bp_state_index){.header = header};
    if (size < sizeof *header)
        return truncated;
    if (header->version != BP_STATE_VERSION)
        return "the state file was written by a newer blockprof";
    index->size = header->used < header->file_size ? header->used : header->file_size;
    if (index->size > size)
        return truncated;
    if (index->size < sizeof *header || index->size % BP_UNIT ||
        index->size / BP_UNIT > UINT32_MAX - header->base || header->ending >= BP_ENDING_COUNT)
        return damaged;
    index->notes = bp_json_allocate_zeroed(index->size / BP_UNIT * sizeof *index->notes);
    if (!index->notes)
        return too_large;
    if (!check_records(index))
        return damaged;
    number_records(index);
    index->rows = bp_json_allocate_zeroed(index->counts[BP_RECORD_SITE] * sizeof *index->rows);
    if (!index->rows)
        return too_large;
    sum_sites(index);
    return NULL;
}

void bp_state_index_free(struct bp_state_index *index)
{
    bp_json_release(index->notes);
    bp_json_release(index->rows);
}
