/* The analyzer's tables, as a source of entries for the one writer. */
#include "analyzer/profile/save.h"

#include "analyzer/base/array.h"
#include "analyzer/base/index_map.h"
#include "analyzer/base/output.h"
#include "analyzer/profile/limits.h"
#include "preload/format/json_writer.h"

struct saving {
    struct bp_entry_source source;
    const struct bp_profile *profile;
    size_t lost_count;   /* of the current process */
    size_t first_site;   /* of the current process */
    int32_t *stack_rows; /* each stack's row in the file, or BP_NONE */
    size_t next_stack, stack_depth;
    int32_t stack_frames[BP_MAX_STACK_DEPTH]; /* innermost first */
    GPtrArray *strings;
    GHashTable *string_indexes; /* by address: the profile keeps one copy of each text */
    struct bp_place_entry *places;
    size_t place_count;
};

enum { SHARED = 2 };

static void use_stacks(uint8_t *users, int32_t stack, const struct bp_hops *trail)
{
    users[stack + 1] = SHARED;
    for (size_t hop = 0; hop < BP_MOST_HOPS; hop++)
        users[trail->stacks[hop] + 1] = SHARED;
}

/* A stack needs a row if something refers to it or several rows share it. */
static int32_t *number_stacks(const struct bp_profile *profile)
{
    g_autofree uint8_t *users = g_new0(uint8_t, profile->stack_count + 1); /* from BP_NONE up */
    for (size_t i = 0; i < profile->site_count; i++)
        use_stacks(users, profile->sites[i].stack, &profile->sites[i].queued_from);
    for (size_t i = 0; i < profile->misuse_count; i++)
        use_stacks(users, profile->misuses[i].stack, &profile->misuses[i].queued_from);
    for (size_t i = 0; i < profile->process_count; i++) {
        for (size_t thread = 0; thread < profile->processes[i].thread_count; thread++)
            users[profile->processes[i].threads[thread] + 1] = SHARED;
    }
    for (size_t i = profile->stack_count; i-- > 0;) {
        uint8_t *of_parent = &users[profile->stacks[i].parent + 1];
        if (users[i + 1] && *of_parent < SHARED)
            ++*of_parent;
    }
    int32_t *rows = g_new(int32_t, profile->stack_count), row_count = 0;
    for (size_t i = 0; i < profile->stack_count; i++)
        rows[i] = users[i + 1] == SHARED ? row_count++ : BP_NONE;
    return rows;
}

static int32_t string_index(struct saving *saving, const char *text)
{
    if (!text)
        return BP_NONE;
    int32_t index =
        bp_index_map_intern(saving->string_indexes, (uintptr_t)text, saving->strings->len);
    if ((guint)index == saving->strings->len)
        g_ptr_array_add(saving->strings, (char *)text);
    return index;
}

static void list_places(struct saving *saving, const struct bp_frame *frame)
{
    for (size_t i = 0; i < frame->place_count; i++) {
        const struct bp_place *place = &frame->places[i];
        struct bp_place_entry *entry = BP_APPEND(saving->places, saving->place_count);
        entry->frame = place->frame;
        entry->line = place->line;
        entry->traits = place->traits;
        entry->symbol = string_index(saving, place->symbol);
        entry->function = string_index(saving, place->function);
        entry->file = string_index(saving, place->file);
        entry->source = string_index(saving, place->source);
    }
}

/* Gathers the frames back to the nearest stack that has a row of its own. */
static bool next_stack(struct saving *saving, int32_t *parent)
{
    const struct bp_profile *profile = saving->profile;
    while (saving->next_stack < profile->stack_count &&
           saving->stack_rows[saving->next_stack] == BP_NONE)
        saving->next_stack++;
    if (saving->next_stack == profile->stack_count)
        return false;
    *parent = (int32_t)saving->next_stack++;
    saving->stack_depth = 0;
    do {
        saving->stack_frames[saving->stack_depth++] = profile->stacks[*parent].frame;
        *parent = profile->stacks[*parent].parent;
    } while (*parent != BP_NONE && saving->stack_rows[*parent] == BP_NONE &&
             saving->stack_depth < BP_MAX_STACK_DEPTH);
    return true;
}

/* Sets `member` of the entry if `index` is below `count`, and says whether it was. */
#define GIVE(member, count, ...)                                                                   \
    (index < (count) && (entry->member = (union bp_entry){.member = __VA_ARGS__}.member, true))

static bool give(struct saving *saving, const union bp_entry *owner, enum bp_entry_type type,
                 size_t index, union bp_entry *entry)
{
    const struct bp_profile *profile = saving->profile;
    const struct bp_module *modules = profile->modules;
    const struct bp_frame *frames = profile->frames;
    switch (type) {
    case BP_ENTRY_DOCUMENT:
        return GIVE(document, 1, {BP_FORMAT_NAME, BP_FORMAT_VERSION, true});
    case BP_ENTRY_MODULE:
        return GIVE(module, profile->module_count,
                    {modules[index].disk_paths->pdata[0], modules[index].build_id,
                     modules[index].size, modules[index].mtime, modules[index].symbols});
    case BP_ENTRY_FRAME:
        return GIVE(frame, profile->frame_count,
                    {frames[index].module, (int64_t)frames[index].address});
    case BP_ENTRY_STACK:
        return next_stack(saving, &entry->parent_stack);
    case BP_ENTRY_STACK_FRAME:
        return GIVE(stack_frame, saving->stack_depth,
                    saving->stack_frames[saving->stack_depth - 1 - index]);
    case BP_ENTRY_LITERAL:
        return GIVE(literal, profile->literal_count, profile->literals[index]);
    case BP_ENTRY_PROCESS:
        return GIVE(process, profile->process_count, profile->processes[index]);
    case BP_ENTRY_SITE:
        return GIVE(site, owner->process.site_count,
                    profile->sites[owner->process.first_site + index]);
    case BP_ENTRY_TIME:
        return GIVE(time, owner->process.time_count,
                    profile->times[owner->process.first_time + index]);
    case BP_ENTRY_MISUSE:
        return GIVE(misuse, owner->process.misuse_count,
                    profile->misuses[owner->process.first_misuse + index]);
    case BP_ENTRY_LEAK:
        saving->lost_count = index;
        return GIVE(leak, owner->process.leak_count,
                    profile->leaks[owner->process.first_leak + index]) &&
               entry->leak.fate == BP_FATE_LOST;
    case BP_ENTRY_HOLDING:
        return GIVE(leak, owner->process.leak_count - saving->lost_count,
                    profile->leaks[owner->process.first_leak + saving->lost_count + index]);
    case BP_ENTRY_STRING:
        return GIVE(text, saving->strings->len, saving->strings->pdata[index]);
    case BP_ENTRY_PLACE:
        return GIVE(place, saving->place_count, saving->places[index]);
    default:
        return !index;
    }
}

/* The file numbers stacks by their rows, and sites within their process. */
static bool next_entry(struct bp_entry_source *source, const union bp_entry *owner,
                       const struct bp_field *list, size_t index, union bp_entry *entry)
{
    struct saving *saving = (struct saving *)source;
    if (list->item_size ? index >= BP_AT(owner, list->count, size_t)
                        : !give(saving, owner, list->target, index, entry))
        return false;
    if (list->item_size)
        memcpy(entry, BP_AT(owner, list->items, char *) + index * list->item_size, list->item_size);
    if (list->target == BP_ENTRY_PROCESS)
        saving->first_site = entry->process.first_site;
    if (list->target == BP_ENTRY_LITERAL && !entry->literal.signature)
        entry->literal.signature = "";
    for (const struct bp_field *field = bp_schema[list->target].fields; field->name; field++) {
        int32_t *reference = &BP_FIELD_IN(entry, field, int32_t);
        if (field->kind != BP_FIELD_REFERENCE || *reference == BP_NONE)
            continue;
        if (field->target == BP_ENTRY_STACK)
            *reference = saving->stack_rows[*reference];
        else if (field->target == BP_ENTRY_SITE)
            *reference -= (int32_t)saving->first_site;
    }
    return true;
}

static bool write_to_stream(void *stream, const void *bytes, size_t size)
{
    off_t start = ftello(stream); /* first: on a pipe it fails, and would hide the write's errno */
    fwrite(bytes, 1, size, stream);
    return start + (off_t)size <= (off_t)BP_MAX_FILE_MIB << 20;
}

bool bp_profile_write(const struct bp_profile *profile, FILE *stream)
{
    g_autofree int32_t *stack_rows = number_stacks(profile);
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    g_autoptr(GHashTable) string_indexes = bp_index_map_new();
    struct saving saving = {.source.next = next_entry,
                            .profile = profile,
                            .stack_rows = stack_rows,
                            .strings = strings,
                            .string_indexes = string_indexes};
    for (size_t i = 0; i < profile->frame_count; i++)
        list_places(&saving, &profile->frames[i]);
    g_autofree struct bp_json_writer *writer = g_new0(struct bp_json_writer, 1);
    writer->write = write_to_stream;
    writer->file = stream;
    bool written = bp_write_json_profile(writer, &saving.source);
    g_free(saving.places);
    return written;
}

bool bp_profile_save(const struct bp_profile *profile, const char *path, struct bp_error *err)
{
    struct bp_output output;
    if (!bp_output_open(&output, path, BP_OUTPUT_PRIVATE, err))
        return false;
    if (bp_profile_write(profile, output.stream))
        return bp_output_close(&output, err);
    bp_output_discard(&output);
    return bp_fail(err, "the profile is past the limit of %d MiB", BP_MAX_FILE_MIB);
}
