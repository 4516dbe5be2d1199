#include "preload/format/state_reader.h"
#include "preload/format/json_memory.h"
#include "preload/format/state_index.h"
#include <stdio.h>
#include <string.h>

static const char *const endings[] = {BP_ENDINGS(BP_NAME)};
static const char *const caveats[] = {BP_CAVEATS(BP_NAME)};
static const char *const misuse_kinds[] = {BP_MISUSE_KINDS(BP_NAME)};
static const char *const uses[] = {BP_USES(BP_NAME)};
static const char *const evidence[] = {BP_EVIDENCE(BP_NAME)};
static const char *const roles[] = {BP_ROLES(BP_NAME)};

enum { FEWEST_SHARED_NUMBERS = 1024 };

struct reading {
    struct bp_state_index index;
    json_t *tables[BP_RECORD_TYPE_END]; /* where each type goes; NULL while it is skipped */
    bool out_of_memory;
    json_t **numbers; /* -1 and up: most of a profile is indexes, which repeat */
    int64_t number_count;
};

static void append(struct reading *reading, json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        reading->out_of_memory = true;
}

static json_t *integer(struct reading *reading, int64_t value)
{
    if (value < BP_NONE || value >= reading->number_count + BP_NONE)
        return json_integer(value);
    json_t **shared = &reading->numbers[value - BP_NONE];
    if (!*shared)
        *shared = json_integer(value);
    return json_incref(*shared);
}

static json_t *row_of(struct reading *reading, const int64_t *values, size_t count)
{
    json_t *row = json_array();
    for (size_t i = 0; i < count; i++)
        append(reading, row, integer(reading, values[i]));
    return row;
}

static json_int_t number(const struct reading *reading, bp_ref ref)
{
    return bp_state_number(&reading->index, ref);
}

static json_int_t count(uint64_t value)
{
    return bp_clamp_count(value);
}

static json_int_t at_least(int64_t value, int64_t least)
{
    return value > least ? value : least;
}

static size_t text_size(const struct bp_record *record, const char *text)
{
    return strnlen(text, (size_t)((const char *)record + (size_t)record->units * BP_UNIT - text));
}

static json_t *text_in(const struct bp_record *record, const char *text)
{
    return bp_json_text(text, text_size(record, text));
}

static json_t *hexadecimal(const void *bytes, size_t size)
{
    char digits[2 * 4096 + 1];
    size_t length = 0;
    for (const uint8_t *byte = bytes; size-- && length + 2 < sizeof digits; byte++)
        length += (size_t)snprintf(digits + length, 3, "%02x", *byte);
    return json_stringn(digits, length);
}

static json_t *module_entry(const struct bp_module_record *module)
{
    size_t size = text_size(&module->record, module->path);
    json_t *path = bp_json_text(module->path, size);
    json_t *exact = json_string_length(path) != size ? hexadecimal(module->path, size) : NULL;
    return json_pack("{so so* so sI sI}", "path", path, "path_hex", exact, "build_id",
                     hexadecimal(module->build_id, module->build_id_size), "size",
                     count(module->size), "mtime", count(module->mtime));
}

static json_t *frame_entry(struct reading *reading, const struct bp_frame_record *frame)
{
    return row_of(reading, (int64_t[]){number(reading, frame->module), count(frame->address)}, 2);
}

/* The frames from the nearest stack that has an entry of its own. */
static json_t *stack_entry(struct reading *reading, const struct bp_stack_record *stack)
{
    json_t *innermost_first = json_array(), *entry = json_array();
    for (;; stack = bp_state_record(&reading->index, stack->parent)) {
        append(reading, innermost_first, integer(reading, number(reading, stack->frame)));
        if (!stack->parent || number(reading, stack->parent) != BP_NONE)
            break;
    }
    append(reading, entry, integer(reading, number(reading, stack->parent)));
    for (size_t i = json_array_size(innermost_first); i--;)
        append(reading, entry, json_incref(json_array_get(innermost_first, i)));
    json_decref(innermost_first);
    return entry;
}

static json_t *literal_entry(const struct reading *reading, const struct bp_literal_record *literal)
{
    return json_pack("{sI sI sI sI so sb}", "invoke", number(reading, literal->invoke), "builder",
                     number(reading, literal->builder), "size", count(literal->size), "flags",
                     count(literal->flags), "signature",
                     text_in(&literal->record, literal->signature), "guarded", literal->guarded);
}

static json_t *site_entry(struct reading *reading, const int64_t *column)
{
    size_t length = BP_SITE_COLUMN_COUNT;
    while (length > BP_COLUMN_COUNT + 1 &&
           column[length - 1] == (length - 1 == BP_COLUMN_LAST_RELEASE ? BP_NONE : 0))
        length--;
    return row_of(reading, column, length);
}

static json_t *misuse_entry(const struct reading *reading, const struct bp_misuse_record *misuse)
{
    return json_pack("{ss ss sI sI sI sb sI sI sI ss sb sI}", "kind", misuse_kinds[misuse->kind],
                     "use", uses[misuse->use], "count", count(misuse->count), "stack",
                     number(reading, misuse->stack), "literal", number(reading, misuse->literal),
                     "cell", misuse->cell, "copy_site", number(reading, misuse->copy_site),
                     "release_site", number(reading, misuse->release_site), "ended",
                     number(reading, misuse->ended), "evidence", evidence[misuse->evidence],
                     "crashed", misuse->crashed, "offset", count(misuse->offset));
}

static json_t *leak_entry(struct reading *reading, const struct bp_leak_record *leak)
{
    json_t *entry = json_pack("{sI sI s[] s[]}", "roots", count(leak->roots), "holder_bytes",
                              count(leak->holder_bytes), "members", "cycle");
    reading->tables[BP_RECORD_MEMBER] = json_object_get(entry, "members");
    reading->tables[BP_RECORD_STEP] = json_object_get(entry, "cycle");
    return entry;
}

static json_t *member_entry(struct reading *reading, const struct bp_member_record *member)
{
    json_t *entry = json_pack("{sI ss sI sI s[]}", "site", number(reading, member->site), "role",
                              roles[member->role], "count", count(member->count), "references",
                              count(member->references), "ledger");
    reading->tables[BP_RECORD_LEDGER] = json_object_get(entry, "ledger");
    return entry;
}

static json_t *entry_for(struct reading *reading, const void *record, int64_t own_number)
{
    const struct bp_ledger_record *line = record;
    const struct bp_step_record *step = record;
    switch (((const struct bp_record *)record)->type) {
    case BP_RECORD_ARGUMENT:
        return text_in(record, ((const struct bp_argument_record *)record)->text);
    case BP_RECORD_MODULE:
        return module_entry(record);
    case BP_RECORD_FRAME:
        return frame_entry(reading, record);
    case BP_RECORD_STACK:
        return stack_entry(reading, record);
    case BP_RECORD_LITERAL:
        return literal_entry(reading, record);
    case BP_RECORD_SITE:
        return site_entry(reading, reading->index.rows[own_number].column);
    case BP_RECORD_MISUSE:
        return misuse_entry(reading, record);
    case BP_RECORD_LEAK:
        return leak_entry(reading, record);
    case BP_RECORD_MEMBER:
        return member_entry(reading, record);
    case BP_RECORD_LEDGER:
        return row_of(reading, (int64_t[]){number(reading, line->site), count(line->count)}, 2);
    default:
        return json_pack("{sI sI sI}", "site", number(reading, step->site), "size",
                         count(step->size), "offset", count(step->offset));
    }
}

static void fill_tables(struct reading *reading)
{
    const struct bp_state_index *index = &reading->index;
    json_t **tables = reading->tables;
    for (const struct bp_record *record = NULL;
         !reading->out_of_memory && (record = bp_state_next(index, record));) {
        if (record->type == BP_RECORD_LEAK) {
            tables[BP_RECORD_MEMBER] = tables[BP_RECORD_LEDGER] = tables[BP_RECORD_STEP] = NULL;
            uint32_t verdict = ((const struct bp_leak_record *)record)->verdict;
            if (!verdict || verdict != index->header->verdict)
                continue;
        }
        int64_t own_number = number(reading, bp_state_ref(index, record));
        if (tables[record->type] && own_number != BP_NONE)
            append(reading, tables[record->type], entry_for(reading, record, own_number));
    }
}

/* The header's balance lags behind the threads; the tallies do not. */
static struct bp_sample last_sample(const struct bp_state_index *index)
{
    uint64_t blocks = 0, bytes = 0;
    for (uint32_t row = 0; row < index->counts[BP_RECORD_SITE]; row++) {
        const int64_t *column = index->rows[row].column;
        uint64_t live = (uint64_t)(column[BP_COLUMN_COUNT] - column[BP_COLUMN_FREED]);
        blocks += column[BP_COLUMN_KIND] == BP_SITE_COPY ? live : 0;
        bytes += live * (uint64_t)column[BP_COLUMN_SIZE];
    }
    return (struct bp_sample){index->header->now_us, bp_clamp_count(blocks), bp_clamp_count(bytes)};
}

static json_t *timeline_of(struct reading *reading, const struct bp_sample *last)
{
    json_t *timeline = json_array();
    uint64_t previous_us = 0;
    for (size_t i = 0; i <= BP_TIMELINE_SAMPLES; i++) {
        const struct bp_sample *sample =
            i < BP_TIMELINE_SAMPLES ? &reading->index.header->timeline[i] : last;
        if (sample != last && (sample->us <= previous_us || sample->us > last->us))
            continue;
        previous_us = sample->us;
        int64_t row[] = {count(sample->us), at_least(sample->blocks, 0),
                         at_least(sample->bytes, 0)};
        append(reading, timeline, row_of(reading, row, 3));
    }
    return timeline;
}

static json_t *caveats_of(struct reading *reading)
{
    json_t *list = json_array();
    for (unsigned caveat = 0; caveat < BP_CAVEAT_COUNT; caveat++)
        if (reading->index.header->caveats & 1U << caveat)
            append(reading, list, json_string(caveats[caveat]));
    return list;
}

static json_t *process_entry(struct reading *reading)
{
    const struct bp_state_header *header = reading->index.header;
    struct bp_sample last = last_sample(&reading->index);
    bool whole = header->used <= header->file_size;
    json_t *name = bp_json_text(header->name, strnlen(header->name, sizeof header->name));
    return json_pack(
        "{sI sI so s[] sI sI sI ss si sb so sI sI sI sI sI sI so s[] s[] s[]}", "pid",
        count(header->pid), "ppid", count(header->ppid), "name", name, "argv", "executable",
        number(reading, header->executable), "started_us", count(header->started_us), "duration_us",
        count(header->now_us), "ending", endings[header->ending], "status", header->status,
        "verdict", header->verdict && whole, "caveats", caveats_of(reading), "dropped",
        count(header->dropped + !whole), "guarded", count(header->guarded), "unguarded",
        count(header->unguarded), "peak_blocks", at_least(header->peak_blocks, last.blocks),
        "peak_bytes", at_least(header->peak_bytes, last.bytes), "peak_us", count(header->peak_us),
        "timeline", timeline_of(reading, &last), "sites", "misuses", "leaks");
}

static json_t *read_profile(struct reading *reading)
{
    int64_t number_count = (int64_t)reading->index.counts[BP_RECORD_FRAME] + FEWEST_SHARED_NUMBERS;
    if (!(reading->numbers = bp_json_allocate_zeroed((size_t)number_count * sizeof(json_t *))))
        return NULL;
    reading->number_count = number_count;
    json_t *process = process_entry(reading);
    json_t *profile = json_pack("{ss si s[] s[] s[] s[] s[o]}", "format", BP_FORMAT_NAME, "version",
                                BP_FORMAT_VERSION, "modules", "frames", "stacks", "literals",
                                "processes", process);
    if (!profile)
        return NULL;
    json_t **tables = reading->tables;
    tables[BP_RECORD_MODULE] = json_object_get(profile, "modules");
    tables[BP_RECORD_FRAME] = json_object_get(profile, "frames");
    tables[BP_RECORD_STACK] = json_object_get(profile, "stacks");
    tables[BP_RECORD_LITERAL] = json_object_get(profile, "literals");
    tables[BP_RECORD_ARGUMENT] = json_object_get(process, "argv");
    tables[BP_RECORD_SITE] = json_object_get(process, "sites");
    tables[BP_RECORD_MISUSE] = json_object_get(process, "misuses");
    if (json_is_true(json_object_get(process, "verdict")))
        tables[BP_RECORD_LEAK] = json_object_get(process, "leaks");
    fill_tables(reading);
    if (!reading->out_of_memory)
        return profile;
    json_decref(profile);
    return NULL;
}

bool bp_is_state(const void *bytes, size_t size)
{
    return size >= sizeof BP_STATE_MAGIC - 1 &&
           memcmp(bytes, BP_STATE_MAGIC, sizeof BP_STATE_MAGIC - 1) == 0;
}

json_t *bp_state_to_profile(const void *bytes, size_t size, const char **cause)
{
    struct reading reading = {0};
    json_t *profile = NULL;
    *cause = bp_is_state(bytes, size) ? bp_state_index_build(&reading.index, bytes, size)
                                      : "this is not a state file";
    if (!*cause && !(profile = read_profile(&reading)))
        *cause = "the profile does not fit in memory";
    for (int64_t i = 0; i < reading.number_count; i++)
        json_decref(reading.numbers[i]);
    bp_json_release(reading.numbers);
    bp_state_index_free(&reading.index);
    return profile;
}
