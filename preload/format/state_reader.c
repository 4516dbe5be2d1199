#include "preload/format/state_reader.h"

#include <string.h>

struct reading {
    struct bp_entry_source source;
    struct bp_state_index index;
    bp_ref given[BP_ENTRY_TYPE_COUNT]; /* the record of the last entry of each type */
    bp_ref timed_site;                 /* whose first samples are being given */
    unsigned next_time_kind;
    struct bp_sample last_sample;
    size_t next_sample, stack_depth;
    int64_t previous_us;
    int32_t stack_frames[BP_MAX_STACK_DEPTH]; /* innermost first */
    char build_id[2 * sizeof((struct bp_module_record){0}).build_id + 1];
};

static int reject(struct reading *reading)
{
    reading->source.fault = "is damaged in the state file";
    return 0;
}

static int32_t number(struct reading *reading, bp_ref ref, enum bp_record_type type)
{
    int32_t found = ref ? bp_state_number(&reading->index, ref, type) : BP_NONE;
    return ref && found == BP_NONE ? reject(reading) : found;
}

static unsigned below(struct reading *reading, unsigned value, unsigned end)
{
    return value < end ? value : (unsigned)reject(reading);
}

static const char *text_before(struct reading *reading, const char *text, const void *end)
{
    if (!memchr(text, '\0', (size_t)((const char *)end - text)))
        reject(reading);
    return text;
}

static const char *text_in(struct reading *reading, const struct bp_record *record,
                           const char *text)
{
    return text_before(reading, text, (const char *)record + (size_t)record->units * BP_UNIT);
}

static int64_t count(uint64_t value)
{
    return value > INT64_MAX ? INT64_MAX : (int64_t)value;
}

static int64_t confined(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static struct bp_module_entry module_entry(struct reading *reading,
                                           const struct bp_module_record *module)
{
    char *digit = reading->build_id;
    for (size_t i = 0; i < below(reading, module->build_id_size, sizeof module->build_id + 1);
         i++) {
        *digit++ = BP_HEX_DIGITS[module->build_id[i] >> 4];
        *digit++ = BP_HEX_DIGITS[module->build_id[i] & 15];
    }
    *digit = '\0';
    return (struct bp_module_entry){.path = text_in(reading, &module->record, module->path),
                                    .build_id = reading->build_id,
                                    .size = count(module->size),
                                    .mtime = count(module->mtime)};
}

/* Gathers the frames back to the nearest stack that has an entry of its own, and returns that. */
static int32_t stack_entry(struct reading *reading, const struct bp_stack_record *stack)
{
    for (reading->stack_depth = 0; reading->stack_depth < BP_MAX_STACK_DEPTH;) {
        reading->stack_frames[reading->stack_depth++] =
            number(reading, stack->frame, BP_RECORD_FRAME);
        int32_t parent = bp_state_number(&reading->index, stack->parent, BP_RECORD_STACK);
        if (!stack->parent || parent != BP_NONE)
            return parent;
        stack = bp_state_record(&reading->index, stack->parent);
    }
    return reject(reading);
}

static struct bp_literal literal_entry(struct reading *reading,
                                       const struct bp_literal_record *literal)
{
    return (struct bp_literal){
        .invoke = number(reading, literal->invoke, BP_RECORD_FRAME),
        .builder = number(reading, literal->builder, BP_RECORD_FRAME),
        .size = count(literal->size),
        .flags = literal->flags,
        .signature = text_in(reading, &literal->record, literal->signature),
        .guarded = literal->guarded,
    };
}

/* A running process changes its counts while they are read, one before another. */
static void reconcile(struct bp_site *site)
{
    site->count = confined(site->count, 0, INT64_MAX);
    site->invocations = confined(site->invocations, 0, INT64_MAX);
    int64_t made = bp_site_allocates(site) ? site->count : 0;
    site->freed = confined(site->freed, 0, made);
    site->freed_at_once = confined(site->freed_at_once, 0, site->freed);
    site->freed_uninvoked = confined(site->freed_uninvoked, 0, site->freed);
    site->freed_elsewhere = confined(site->freed_elsewhere, 0, site->freed);
    site->reachable = confined(site->reachable, 0, made - site->freed);
    site->uninvoked = confined(site->uninvoked, 0, made - site->freed);
    site->peak = confined(site->peak, made - site->freed, made);
    site->at_peak = confined(site->at_peak, 0, site->peak);
}

static void add(int64_t *sum, uint64_t amount)
{
    *sum = (int64_t)((uint64_t)*sum + amount);
}

static void add_tally(const struct bp_state_index *index, const struct bp_tally *tally,
                      struct bp_site *site)
{
    bool changed_since_peak = tally->peak_mark == index->header.peak_bytes;
    add(&site->count, tally->count);
    add(&site->freed, tally->freed);
    add(&site->invocations, tally->invocations);
    add(&site->freed_at_once, tally->freed_at_once);
    add(&site->freed_uninvoked, tally->freed_uninvoked);
    add(&site->freed_elsewhere, tally->freed_elsewhere);
    if (index->header.version > 1 && site->kind == BP_SITE_COPY)
        site->uninvoked = (int32_t)((uint64_t)site->uninvoked + tally->count - tally->started -
                                    tally->freed_uninvoked);
    add(&site->at_peak,
        changed_since_peak ? (uint64_t)tally->at_peak : tally->count - tally->freed);
    if (site->last_release == BP_NONE)
        site->last_release = bp_state_number(index, tally->last_release, BP_RECORD_SITE);
}

static void add_tallies(const struct bp_state_index *index, size_t own_number, struct bp_site *site)
{
    for (bp_ref tally = index->newest_tallies[own_number]; tally;
         tally = index->older_tallies[bp_state_number(index, tally, BP_RECORD_TALLY)])
        add_tally(index, bp_state_record(index, tally), site);
    reconcile(site);
}

static struct bp_hops trail_entry(struct reading *reading, const struct bp_record *record)
{
    struct bp_hops_record saved = bp_state_trail(record);
    struct bp_hops trail;
    for (size_t hop = 0; hop < BP_MOST_HOPS; hop++)
        trail.stacks[hop] = number(reading, saved.stacks[hop], BP_RECORD_STACK);
    return trail;
}

static struct bp_site site_entry(struct reading *reading, const struct bp_site_record *record,
                                 size_t own_number)
{
    const struct bp_state_index *index = &reading->index;
    struct bp_site site = {
        .kind = below(reading, record->kind, BP_SITE_KIND_COUNT),
        .stack = number(reading, record->stack, BP_RECORD_STACK),
        .literal = number(reading, record->literal, BP_RECORD_LITERAL),
        .parent = number(reading, record->parent, BP_RECORD_SITE),
        .last_release = BP_NONE,
        .size = count(record->size),
        .peak = record->peak,
        .reachable = index->header.verdict ? count(record->reachable) : 0,
        .rises = record->rises,
        .peak_us = record->rises ? count(record->peak_us) : 0,
        .queued_from = trail_entry(reading, &record->record),
    };
    add_tallies(index, own_number, &site);
    return site;
}

static struct bp_misuse misuse_entry(struct reading *reading, const struct bp_misuse_record *misuse)
{
    return (struct bp_misuse){
        .kind = below(reading, misuse->kind, BP_MISUSE_KIND_COUNT),
        .use = below(reading, misuse->use, BP_USE_COUNT),
        .evidence = below(reading, misuse->evidence, BP_EVIDENCE_COUNT),
        .stack = number(reading, misuse->stack, BP_RECORD_STACK),
        .literal = number(reading, misuse->literal, BP_RECORD_LITERAL),
        .copy_site = number(reading, misuse->copy_site, BP_RECORD_SITE),
        .release_site = number(reading, misuse->release_site, BP_RECORD_SITE),
        .ended = number(reading, misuse->ended, BP_RECORD_FRAME),
        .count = count(misuse->count),
        .offset = misuse->offset,
        .cell = misuse->cell,
        .crashed = misuse->crashed,
        .queued_from = trail_entry(reading, &misuse->record),
    };
}

static struct bp_time time_entry(struct reading *reading, const struct bp_time_record *time)
{
    return (struct bp_time){.site = number(reading, time->site, BP_RECORD_SITE),
                            .behind = number(reading, time->behind, BP_RECORD_SITE),
                            .kind = below(reading, time->kind, BP_TIME_KIND_COUNT),
                            .count = count(time->count),
                            .total_ns = count(time->total_ns),
                            .samples = count(time->samples)};
}

/* A record of an earlier version may end sooner than its struct. */
static void copy_record(void *whole, size_t size, const struct bp_record *record)
{
    size_t present = (size_t)record->units * BP_UNIT;
    memcpy(memset(whole, 0, size), record, present < size ? present : size);
}

static struct bp_leak leak_entry(struct reading *reading, const struct bp_record *record)
{
    struct bp_leak_record leak;
    copy_record(&leak, sizeof leak, record);
    return (struct bp_leak){.fate = below(reading, leak.fate, BP_FATE_COUNT),
                            .roots = count(leak.roots),
                            .holder_bytes = count(leak.holder_bytes),
                            .retained_bytes = count(leak.retained_bytes),
                            .is_sole = leak.is_sole};
}

static struct bp_step step_entry(struct reading *reading, const struct bp_record *record)
{
    struct bp_step_record step;
    copy_record(&step, sizeof step, record);
    bool has_names = (size_t)record->units * BP_UNIT > sizeof step;
    const char *type =
        has_names ? text_in(reading, record, (const char *)record + sizeof step) : "";
    const char *field = has_names && !reading->source.fault
                            ? text_in(reading, record, type + strlen(type) + 1)
                            : "";
    bool is_whole = !reading->source.fault;
    return (struct bp_step){.kind = below(reading, step.kind, BP_STEP_KIND_COUNT),
                            .site = number(reading, step.site, BP_RECORD_SITE),
                            .frame = number(reading, step.frame, BP_RECORD_FRAME),
                            .size = count(step.size),
                            .offset = count(step.offset),
                            .entry = count(step.entry),
                            .repeats = count(step.repeats),
                            .type = is_whole && *type ? type : NULL,
                            .field = is_whole && *field ? field : NULL};
}

static void read_record(struct reading *reading, const void *record, size_t own_number,
                        union bp_entry *entry)
{
    const struct bp_frame_record *frame = record;
    const struct bp_member_record *member = record;
    const struct bp_ledger_record *line = record;
    const struct bp_thread_record *thread = record;
    switch (((const struct bp_record *)record)->type) {
    case BP_RECORD_ARGUMENT:
        entry->text = text_in(reading, record, ((const struct bp_argument_record *)record)->text);
        break;
    case BP_RECORD_MODULE:
        entry->module = module_entry(reading, record);
        break;
    case BP_RECORD_FRAME:
        entry->frame = (struct bp_frame_entry){number(reading, frame->module, BP_RECORD_MODULE),
                                               count(frame->address)};
        break;
    case BP_RECORD_STACK:
        entry->parent_stack = stack_entry(reading, record);
        break;
    case BP_RECORD_LITERAL:
        entry->literal = literal_entry(reading, record);
        break;
    case BP_RECORD_SITE:
        entry->site = site_entry(reading, record, own_number);
        break;
    case BP_RECORD_MISUSE:
        entry->misuse = misuse_entry(reading, record);
        break;
    case BP_RECORD_TIME:
        entry->time = time_entry(reading, record);
        break;
    case BP_RECORD_THREAD:
        entry->thread_stack = number(reading, thread->stack, BP_RECORD_STACK);
        break;
    case BP_RECORD_LEAK:
    case BP_RECORD_HOLDING:
        entry->leak = leak_entry(reading, record);
        break;
    case BP_RECORD_MEMBER:
        entry->member =
            (struct bp_leak_member){.site = number(reading, member->site, BP_RECORD_SITE),
                                    .role = below(reading, member->role, BP_ROLE_COUNT),
                                    .count = count(member->count),
                                    .references = count(member->references)};
        break;
    case BP_RECORD_LEDGER:
        entry->ledger = (struct bp_ledger_entry){number(reading, line->site, BP_RECORD_SITE),
                                                 count(line->count)};
        break;
    default:
        entry->step = step_entry(reading, record);
    }
}

static bool has_verdict(const struct bp_state_header *header)
{
    return header->verdict && header->used <= header->file_size;
}

static bool starts_group(const struct bp_record *record)
{
    return record->type == BP_RECORD_LEAK || record->type == BP_RECORD_HOLDING;
}

static bool has_entry(const struct bp_state_index *index, const struct bp_record *record)
{
    const struct bp_thread_record *thread = (const void *)record;
    if (record->type == BP_RECORD_THREAD)
        return !thread->verdict || thread->verdict == index->header.verdict;
    return !starts_group(record) ||
           (has_verdict(&index->header) &&
            ((const struct bp_leak_record *)record)->verdict == index->header.verdict);
}

/* The parts of a leak follow their owner's record, up to the next such record or leak. */
static const struct {
    enum bp_record_type record;
    enum bp_entry_type owner;
} lists[BP_ENTRY_TYPE_COUNT] = {
    [BP_ENTRY_ARGUMENT] = {.record = BP_RECORD_ARGUMENT},
    [BP_ENTRY_MODULE] = {.record = BP_RECORD_MODULE},
    [BP_ENTRY_FRAME] = {.record = BP_RECORD_FRAME},
    [BP_ENTRY_STACK] = {.record = BP_RECORD_STACK},
    [BP_ENTRY_LITERAL] = {.record = BP_RECORD_LITERAL},
    [BP_ENTRY_SITE] = {.record = BP_RECORD_SITE},
    [BP_ENTRY_MISUSE] = {.record = BP_RECORD_MISUSE},
    [BP_ENTRY_LEAK] = {.record = BP_RECORD_LEAK},
    [BP_ENTRY_MEMBER] = {BP_RECORD_MEMBER, BP_ENTRY_LEAK},
    [BP_ENTRY_LEDGER] = {BP_RECORD_LEDGER, BP_ENTRY_MEMBER},
    [BP_ENTRY_CYCLE_STEP] = {BP_RECORD_STEP, BP_ENTRY_LEAK},
    [BP_ENTRY_PATH_STEP] = {BP_RECORD_PATH_STEP, BP_ENTRY_LEAK},
    [BP_ENTRY_HOLDING] = {.record = BP_RECORD_HOLDING},
    [BP_ENTRY_THREAD] = {.record = BP_RECORD_THREAD},
    [BP_ENTRY_TIME] = {.record = BP_RECORD_TIME},
};

static bp_ref next_part(const struct bp_state_index *index, enum bp_entry_type type, bp_ref ref)
{
    const struct bp_record *record = bp_state_record(index, ref);
    while (record->units && (ref += record->units) <= index->last[lists[type].record]) {
        record = bp_state_record(index, ref);
        if (record->type == lists[lists[type].owner].record || starts_group(record))
            break;
        if (record->type == lists[type].record || !record->units)
            return ref;
    }
    return 0;
}

static bool next_record(struct reading *reading, enum bp_entry_type type, size_t own_number,
                        union bp_entry *entry)
{
    const struct bp_state_index *index = &reading->index;
    enum bp_entry_type owner = lists[type].owner;
    bp_ref ref = reading->given[own_number ? type : owner];
    while ((ref = owner ? next_part(index, type, ref)
                        : bp_state_next(index, ref, lists[type].record))) {
        const struct bp_record *record = bp_state_record(index, ref);
        if (record->type != lists[type].record) /* the file was cut short meanwhile */
            return reject(reading);
        if (has_entry(index, record)) {
            reading->given[type] = ref;
            if (starts_group(record))
                reading->given[BP_ENTRY_LEAK] = ref;
            read_record(reading, record, own_number, entry);
            return true;
        }
    }
    return false;
}

/* The samples that sites hold themselves. */
static bool next_first_time(struct reading *reading, size_t own_number, struct bp_time *time)
{
    const struct bp_state_index *index = &reading->index;
    if (!own_number)
        reading->timed_site = bp_state_next(index, 0, BP_RECORD_SITE);
    while (reading->timed_site) {
        const struct bp_site_record *site = bp_state_record(index, reading->timed_site);
        while ((size_t)site->record.units * BP_UNIT >= sizeof *site &&
               reading->next_time_kind < BP_TIME_KIND_COUNT) {
            enum bp_time_kind kind = reading->next_time_kind++;
            if (!site->first_ns[kind])
                continue;
            *time = (struct bp_time){.site = number(reading, reading->timed_site, BP_RECORD_SITE),
                                     .behind = BP_NONE,
                                     .kind = kind,
                                     .count = 1,
                                     .total_ns = site->first_ns[kind] - 1,
                                     .samples = 1};
            return true;
        }
        reading->timed_site = bp_state_next(index, reading->timed_site, BP_RECORD_SITE);
        reading->next_time_kind = 0;
    }
    return false;
}

/* The header's balance lags behind the threads; the tallies do not. */
static struct bp_sample last_sample(const struct bp_state_index *index)
{
    uint64_t blocks = 0, bytes = 0;
    size_t own_number = 0;
    for (bp_ref ref = 0; (ref = bp_state_next(index, ref, BP_RECORD_SITE)); own_number++) {
        const struct bp_site_record *record = bp_state_record(index, ref);
        struct bp_site site = {.kind = record->kind};
        if (!bp_site_allocates(&site))
            continue;
        add_tallies(index, own_number, &site);
        uint64_t live = (uint64_t)(site.count - site.freed);
        blocks += site.kind == BP_SITE_COPY ? live : 0;
        bytes += live * record->size;
    }
    return (struct bp_sample){count(index->header.now_us), count(blocks), count(bytes)};
}

static struct bp_process process_entry(struct reading *reading)
{
    const struct bp_state_header *header = &reading->index.header;
    reading->last_sample = last_sample(&reading->index);
    return (struct bp_process){
        .name = text_before(reading, header->name, header->name + sizeof header->name),
        .executable = number(reading, header->executable, BP_RECORD_MODULE),
        .ending = below(reading, header->ending, BP_ENDING_COUNT),
        .verdict = has_verdict(header),
        .swift = header->is_swift != 0,
        .caveats = header->caveats & ((1U << BP_CAVEAT_COUNT) - 1),
        .pid = header->pid,
        .ppid = header->ppid,
        .started_us = count(header->started_us),
        .duration_us = count(header->now_us),
        .status = header->status,
        .dropped = count(header->dropped + (header->used > header->file_size)),
        .guarded = header->guarded,
        .unguarded = header->unguarded,
        .peak_blocks = confined(header->peak_blocks, reading->last_sample.blocks, INT64_MAX),
        .peak_bytes = confined(header->peak_bytes, reading->last_sample.bytes, INT64_MAX),
        .peak_us = count(header->peak_us),
        .hidden_pointers = (int64_t)(header->hidden_pointers & UINT32_MAX),
    };
}

static bool next_sample(struct reading *reading, struct bp_sample *sample)
{
    while (reading->next_sample < BP_TIMELINE_SAMPLES) {
        struct bp_sample slot = reading->index.header.timeline[reading->next_sample++];
        if (slot.us <= 0 || slot.us < reading->previous_us || slot.us > reading->last_sample.us)
            continue;
        reading->previous_us = slot.us;
        *sample = (struct bp_sample){slot.us, confined(slot.blocks, 0, INT64_MAX),
                                     confined(slot.bytes, 0, INT64_MAX)};
        return true;
    }
    *sample = reading->last_sample;
    return reading->next_sample++ == BP_TIMELINE_SAMPLES;
}

static bool next_entry(struct bp_entry_source *source, const union bp_entry *owner,
                       const struct bp_field *list, size_t index, union bp_entry *entry)
{
    (void)owner;
    struct reading *reading = (struct reading *)source;
    switch (list->target) {
    case BP_ENTRY_DOCUMENT:
        entry->document = (struct bp_document){BP_FORMAT_NAME, BP_FORMAT_VERSION, false};
        return !index;
    case BP_ENTRY_PROCESS:
        if (!index)
            entry->process = process_entry(reading);
        return !index;
    case BP_ENTRY_STACK_FRAME:
        if (!reading->stack_depth)
            return false;
        entry->stack_frame = reading->stack_frames[--reading->stack_depth];
        return true;
    case BP_ENTRY_SAMPLE:
        return next_sample(reading, &entry->sample);
    case BP_ENTRY_TIME:
        return next_first_time(reading, index, &entry->time) ||
               next_record(reading, BP_ENTRY_TIME, index, entry);
    default:
        return next_record(reading, list->target, index, entry);
    }
}

bool bp_is_state(const void *bytes, size_t size)
{
    return size >= sizeof BP_STATE_MAGIC - 1 &&
           memcmp(bytes, BP_STATE_MAGIC, sizeof BP_STATE_MAGIC - 1) == 0;
}

size_t bp_state_source_room(size_t state_size)
{
    return sizeof(struct reading) + bp_state_index_room(state_size);
}

struct bp_entry_source *bp_state_source(struct bp_state_bytes bytes, void *room, const char **cause)
{
    struct reading *reading = room;
    reading->source.next = next_entry;
    *cause = bp_state_index_build(&reading->index, bytes, reading + 1);
    return *cause ? NULL : &reading->source;
}
