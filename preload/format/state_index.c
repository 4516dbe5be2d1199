#include "preload/format/state_index.h"

enum { PAGE_UNITS = 64, NUMBERED_TYPES = BP_RECORD_TALLY - BP_RECORD_MODULE + 1 };

/* A bit for each unit says where records start, so a record's number is a count of bits. */
struct bp_state_page {
    uint64_t numbered[NUMBERED_TYPES];
    uint32_t earlier[NUMBERED_TYPES]; /* in the pages before */
    uint64_t stacks, stacks_with_child;
};

static const char damaged[] = "the state file is damaged";

static const size_t least_size[BP_RECORD_TYPE_END] = {
    [BP_RECORD_PADDING] = sizeof(struct bp_record),
    [BP_RECORD_ARGUMENT] = sizeof(struct bp_argument_record),
    [BP_RECORD_MODULE] = sizeof(struct bp_module_record),
    [BP_RECORD_FRAME] = sizeof(struct bp_frame_record),
    [BP_RECORD_STACK] = sizeof(struct bp_stack_record),
    [BP_RECORD_LITERAL] = sizeof(struct bp_literal_record),
    [BP_RECORD_SITE] = offsetof(struct bp_site_record, queued_from),
    [BP_RECORD_TALLY] = sizeof(struct bp_tally),
    [BP_RECORD_MISUSE] = offsetof(struct bp_misuse_record, queued_from),
    [BP_RECORD_LEAK] = offsetof(struct bp_leak_record, retained_bytes),
    [BP_RECORD_MEMBER] = sizeof(struct bp_member_record),
    [BP_RECORD_LEDGER] = sizeof(struct bp_ledger_record),
    [BP_RECORD_STEP] = offsetof(struct bp_step_record, kind),
    [BP_RECORD_HOLDING] = sizeof(struct bp_leak_record),
    [BP_RECORD_PATH_STEP] = sizeof(struct bp_step_record),
    [BP_RECORD_THREAD] = sizeof(struct bp_thread_record),
    [BP_RECORD_TIME] = sizeof(struct bp_time_record),
};

static size_t page_count(size_t state_size)
{
    return state_size / BP_UNIT / PAGE_UNITS + 1;
}

size_t bp_state_index_room(size_t state_size)
{
    size_t links = state_size / least_size[BP_RECORD_SITE] + state_size / sizeof(struct bp_tally);
    return page_count(state_size) * sizeof(struct bp_state_page) + links * sizeof(bp_ref);
}

/* Without an instruction for it, the compiler's own is a call into its library. */
static int32_t count_bits(uint64_t bits)
{
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (int32_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

static void move_on(const struct bp_state_index *index, size_t from, size_t to)
{
    unsigned bits = index->bytes.piece_bits;
    if (from >> bits != to >> bits && index->bytes.passed)
        index->bytes.passed(from >> bits);
}

struct bp_hops_record bp_state_trail(const struct bp_record *record)
{
    size_t offset = least_size[record->type == BP_RECORD_SITE ? BP_RECORD_SITE : BP_RECORD_MISUSE];
    if ((size_t)record->units * BP_UNIT < offset + sizeof(struct bp_hops_record))
        return (struct bp_hops_record){0};
    return *(const struct bp_hops_record *)((const char *)record + offset);
}

/* NULL if `ref` lies outside the state. */
static struct bp_state_page *page_of(const struct bp_state_index *index, bp_ref ref, uint64_t *bit)
{
    size_t offset = bp_state_offset(index, ref), unit = offset / BP_UNIT;
    *bit = UINT64_C(1) << unit % PAGE_UNITS;
    return ref && offset < index->bytes.size ? &index->pages[unit / PAGE_UNITS] : NULL;
}

int32_t bp_state_number(const struct bp_state_index *index, bp_ref ref, enum bp_record_type type)
{
    uint64_t bit;
    const struct bp_state_page *page = page_of(index, ref, &bit);
    size_t slot = type - BP_RECORD_MODULE;
    if (!page || !(page->numbered[slot] & bit))
        return BP_NONE;
    return (int32_t)page->earlier[slot] + count_bits(page->numbered[slot] & (bit - 1));
}

static bool is_numbered(enum bp_record_type type)
{
    return type >= BP_RECORD_MODULE && type <= BP_RECORD_TALLY;
}

/* Reads no record on the way. */
static bp_ref next_numbered(const struct bp_state_index *index, bp_ref ref,
                            enum bp_record_type type)
{
    size_t unit = ref ? ref - index->header.base : 0, page = unit / PAGE_UNITS;
    size_t last_page = (index->last[type] - index->header.base) / PAGE_UNITS;
    uint64_t later = ~UINT64_C(1) << unit % PAGE_UNITS;
    for (; page <= last_page; page++, later = UINT64_MAX) {
        later &= index->pages[page].numbered[type - BP_RECORD_MODULE];
        if (later)
            return index->header.base + (bp_ref)(page * PAGE_UNITS) + __builtin_ctzll(later);
    }
    return 0;
}

bp_ref bp_state_next(const struct bp_state_index *index, bp_ref ref, enum bp_record_type type)
{
    if (ref >= index->last[type])
        return 0;
    if (is_numbered(type)) {
        bp_ref next = next_numbered(index, ref, type);
        if (ref && next)
            move_on(index, bp_state_offset(index, ref), bp_state_offset(index, next));
        return next;
    }
    if (ref < index->first[type])
        return index->first[type];
    const struct bp_record *record = bp_state_record(index, ref);
    /* A file that is cut short meanwhile reads as zero. */
    while (record->units && record->units <= index->last[type] - ref) {
        size_t offset = bp_state_offset(index, ref);
        move_on(index, offset, offset + (size_t)record->units * BP_UNIT);
        record = bp_state_record(index, ref += record->units);
        if (record->type == type)
            break;
    }
    return ref;
}

/* A stack needs an entry once an event names it, or a second child does. */
static bool use_stack(struct bp_state_index *index, bp_ref stack, bool by_child)
{
    uint64_t bit;
    struct bp_state_page *page = page_of(index, stack, &bit);
    if (!page || !(page->stacks & bit))
        return !stack;
    if (by_child && !(page->stacks_with_child & bit))
        page->stacks_with_child |= bit;
    else
        page->numbered[BP_RECORD_STACK - BP_RECORD_MODULE] |= bit;
    return true;
}

static bool use_trail(struct bp_state_index *index, const void *record)
{
    struct bp_hops_record trail = bp_state_trail(record);
    bool is_sound = true;
    for (size_t hop = 0; hop < BP_MOST_HOPS; hop++)
        is_sound &= !trail.stacks[hop] || use_stack(index, trail.stacks[hop], false);
    return is_sound;
}

static bool note_record(struct bp_state_index *index, bp_ref ref, const void *record,
                        enum bp_record_type type)
{
    const struct bp_stack_record *stack = record;
    const struct bp_site_record *site = record;
    const struct bp_misuse_record *misuse = record;
    const struct bp_thread_record *thread = record;
    if ((type == BP_RECORD_STACK && !use_stack(index, stack->parent, true)) ||
        (type == BP_RECORD_SITE && !use_stack(index, site->stack, false)) ||
        (type == BP_RECORD_MISUSE && !use_stack(index, misuse->stack, false)) ||
        (type == BP_RECORD_THREAD && !use_stack(index, thread->stack, false)) ||
        ((type == BP_RECORD_SITE || type == BP_RECORD_MISUSE) && !use_trail(index, record)))
        return false;
    uint64_t bit;
    struct bp_state_page *page = page_of(index, ref, &bit);
    if (type == BP_RECORD_STACK)
        page->stacks |= bit;
    else if (is_numbered(type))
        page->numbered[type - BP_RECORD_MODULE] |= bit;
    index->first[type] = index->first[type] ? index->first[type] : ref;
    index->last[type] = ref;
    return true;
}

static bool note_records(struct bp_state_index *index)
{
    unsigned bits = index->bytes.piece_bits;
    for (size_t offset = sizeof index->header, size; offset < index->bytes.size; offset += size) {
        bp_ref ref = index->header.base + (bp_ref)(offset / BP_UNIT);
        const struct bp_record *record = bp_state_record(index, ref);
        size = (size_t)record->units * BP_UNIT;
        if (!record->type || record->type >= BP_RECORD_TYPE_END ||
            size < least_size[record->type] || size > index->bytes.size - offset ||
            offset >> bits != (offset + size - 1) >> bits ||
            !note_record(index, ref, record, record->type))
            return false;
        move_on(index, offset, offset + size);
    }
    return true;
}

static void count_earlier(struct bp_state_page *pages, size_t count)
{
    for (struct bp_state_page *page = pages; page + 1 < pages + count; page++) {
        for (size_t i = 0; i < NUMBERED_TYPES; i++)
            page[1].earlier[i] = page->earlier[i] + count_bits(page->numbered[i]);
    }
}

static bool link_tallies(struct bp_state_index *index)
{
    bp_ref *older = index->older_tallies;
    for (bp_ref ref = 0; (ref = bp_state_next(index, ref, BP_RECORD_TALLY));) {
        const struct bp_tally *tally = bp_state_record(index, ref);
        int32_t site = bp_state_number(index, tally->site, BP_RECORD_SITE);
        if (site == BP_NONE)
            return false;
        *older++ = index->newest_tallies[site];
        index->newest_tallies[site] = ref;
    }
    return true;
}

const char *bp_state_index_build(struct bp_state_index *index, struct bp_state_bytes bytes,
                                 void *room)
{
    static const char truncated[] = "the state file is truncated";
    struct bp_state_header *header = &index->header;
    if (bytes.size < sizeof *header)
        return truncated;
    *header = *(const struct bp_state_header *)bytes.pieces[0];
    if (header->version - 1 >= BP_STATE_VERSION)
        return "the state file was written by a newer blockprof";
    if (bytes.in_memory)
        header->file_size = header->used;
    size_t size = header->used < header->file_size ? header->used : header->file_size;
    if (size > bytes.size)
        return truncated;
    if (size < sizeof *header || size % BP_UNIT || size / BP_UNIT > UINT32_MAX - header->base)
        return damaged;
    index->bytes = bytes;
    index->bytes.size = size;
    index->pages = room;
    index->newest_tallies = (bp_ref *)(index->pages + page_count(size));
    index->older_tallies = index->newest_tallies + size / least_size[BP_RECORD_SITE];
    if (!note_records(index))
        return damaged;
    count_earlier(index->pages, page_count(size));
    return link_tallies(index) ? NULL : damaged;
}
