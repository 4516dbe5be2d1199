#include "analyzer/profile/merge.h"

#include "analyzer/base/array.h"
#include "analyzer/base/order.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/limits.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>

/* Where an entry lies in the document. */
struct position {
    struct position *owner;
    const struct bp_field *list; /* NULL above the document */
    size_t index;
    void *kept; /* what the entries of its own lists are added to */
};

/* From the file's indexes to the profile's. */
struct renumbering {
    int32_t *indexes;
    size_t count;
};

struct merging {
    struct bp_profile *profile;
    struct bp_entry_source *source;
    struct bp_error *err;
    const char *origin;
    bool failed, has_symbols;
    struct position *at;
    struct renumbering tables[BP_ENTRY_TYPE_COUNT];
    GArray *stack_depths; /* of the file's stacks */
    GPtrArray *strings;
    int32_t place_frame; /* of the previous place */
    bool wants_places;   /* false if another file has already said as much about that frame */
};

static void append_name(GString *path, const char *name)
{
    g_string_append_printf(path, "%s%s", path->len && *name ? "." : "", name);
}

static void append_position(GString *path, const struct position *at)
{
    if (!at->list)
        return;
    append_position(path, at->owner);
    append_name(path, at->list->name);
    if (at->list->kind == BP_FIELD_LIST)
        g_string_append_printf(path, "[%zu]", at->index);
}

/* The complaint is about that member of the current entry, or for "", the entry itself. */
G_GNUC_PRINTF(3, 4)
__attribute__((cold)) static void reject(struct merging *merging, const char *member,
                                         const char *complaint, ...)
{
    if (merging->failed)
        return;
    g_autoptr(GString) cause = g_string_new(NULL);
    append_position(cause, merging->at);
    append_name(cause, member);
    g_string_append_c(cause, ' ');
    va_list arguments;
    va_start(arguments, complaint);
    g_string_append_vprintf(cause, complaint, arguments);
    va_end(arguments);
    bp_fail(merging->err, "damaged profile: %s", cause->str);
    merging->failed = true;
}

static inline void check_range(struct merging *merging, const char *member, int64_t number,
                               int64_t most)
{
    if (number < 0 || number > most)
        reject(merging, member, "is %" PRId64 ", but cannot be %s %" PRId64, number,
               number < 0 ? "below" : "above", number < 0 ? 0 : most);
}

static inline void check_count(struct merging *merging, const char *member, int64_t count,
                               int64_t size)
{
    int64_t *sum = &merging->profile->sum_of_counts, weight;
    if (count < 0)
        check_range(merging, member, count, 0);
    else if (__builtin_mul_overflow(count, MAX(size, 1), &weight) ||
             weight > BP_MAX_SUM_OF_COUNTS - *sum)
        reject(merging, member, "is too large: counts and bytes add up to 2^61 or more");
    else
        *sum += weight;
}

static inline void renumber(struct merging *merging, const struct bp_field *field, int32_t *index)
{
    const struct renumbering *table = &merging->tables[field->target];
    if (*index >= 0 && (size_t)*index < table->count)
        *index = table->indexes[*index];
    else if (*index != BP_NONE)
        reject(merging, field->name, "refers to %s %d, but only %zu come before it",
               bp_schema[field->target].noun, *index, table->count);
    else if (field->rules & BP_NOT_NONE)
        reject(merging, field->name, "refers to no %s", bp_schema[field->target].noun);
}

static void adopt_text(struct merging *merging, const struct bp_field *field, const char **text)
{
    if (*text && strlen(*text) > BP_MAX_TEXT_BYTES)
        reject(merging, field->name, "is longer than the limit of %s",
               bp_bytes(BP_MAX_TEXT_BYTES).text);
    else if (!(field->rules & BP_EXACT))
        *text = bp_profile_text(merging->profile, *text);
}

/* Checks what the schema says of each field, and gives it the profile's indexes and text. */
static void adopt_fields(struct merging *merging, enum bp_entry_type type, union bp_entry *entry)
{
    for (const struct bp_field *field = bp_schema[type].fields; field->name && !merging->failed;
         field++) {
        if (field->kind == BP_FIELD_NUMBER)
            check_range(merging, field->name, BP_FIELD_IN(entry, field, int64_t),
                        BP_MAX_SUM_OF_COUNTS);
        else if (field->kind == BP_FIELD_COUNT)
            check_count(merging, field->name, BP_FIELD_IN(entry, field, int64_t), 1);
        else if (field->kind == BP_FIELD_OBJECTS)
            check_count(merging, field->name, BP_FIELD_IN(entry, field, int64_t),
                        type == BP_ENTRY_SITE ? entry->site.size
                                              : merging->profile->sites[entry->member.site].size);
        else if (field->kind == BP_FIELD_REFERENCE && !(field->rules & BP_FORWARD))
            renumber(merging, field, &BP_FIELD_IN(entry, field, int32_t));
        else if (field->kind == BP_FIELD_TEXT)
            adopt_text(merging, field, &BP_FIELD_IN(entry, field, const char *));
    }
}

/* Appends an entry to one of the profile's tables. */
#define KEEP(items, count, entry)                                                                  \
    (merging->at->kept = memcpy(BP_APPEND(items, count), entry, sizeof *(items)))

static int32_t add_module(struct merging *merging, const struct bp_module_entry *entry)
{
    g_autofree char *build_id = g_ascii_strdown(entry->build_id ? entry->build_id : "", -1);
    if (strlen(build_id) % 2 || build_id[strspn(build_id, BP_HEX_DIGITS)])
        reject(merging, "build_id", "is not hexadecimal");
    int32_t index =
        bp_profile_add_module(merging->profile, entry->path, build_id, entry->size, entry->mtime);
    struct bp_module *module = &merging->profile->modules[index];
    module->symbols = MAX(module->symbols, entry->symbols);
    return index;
}

static void extend_stack(struct merging *merging, int32_t frame)
{
    const struct position *row = merging->at->owner;
    int32_t *stack = row->kept;
    *stack = bp_profile_add_stack(merging->profile, *stack, frame);
    if (++g_array_index(merging->stack_depths, int, row->index) > BP_MAX_STACK_DEPTH)
        reject(merging, "", "is deeper than the limit of %d frames", BP_MAX_STACK_DEPTH);
}

static int32_t add_literal(struct merging *merging, struct bp_literal *entry)
{
    entry->signature = entry->signature && *entry->signature ? entry->signature : NULL;
    entry->declared_type = entry->described ? entry->declared_type : NULL;
    int32_t index = bp_profile_add_literal(merging->profile, entry);
    struct bp_literal *literal = merging->at->kept = &merging->profile->literals[index];
    if (entry->described) {
        g_clear_pointer(&literal->captures, g_free);
        literal->capture_count = 0;
        literal->described = true;
        literal->declared_type = entry->declared_type;
    }
    return index;
}

static void check_capture(struct merging *merging, const struct bp_literal *literal,
                          const struct bp_capture *capture)
{
    check_range(merging, "offset", capture->offset, literal->size);
    check_range(merging, "size", capture->size, literal->size);
    check_range(merging, "bulk_size", capture->bulk_size, capture->size);
    if (capture->bulk_name && !capture->bulk_type)
        reject(merging, "bulk_type", "is missing");
}

static void add_process(struct merging *merging, struct bp_process *process)
{
    struct bp_profile *profile = merging->profile;
    process->origin = merging->origin;
    process->symbolized = merging->has_symbols;
    process->first_site = profile->site_count;
    process->first_misuse = profile->misuse_count;
    process->first_time = profile->time_count;
    process->first_leak = profile->leak_count;
    merging->tables[BP_ENTRY_SITE].count = 0;
    KEEP(profile->processes, profile->process_count, process);
}

static int32_t add_to_process(struct merging *merging, struct bp_process *process,
                              enum bp_entry_type type, union bp_entry *entry)
{
    struct bp_profile *profile = merging->profile;
    int32_t owner = (int32_t)(process - profile->processes), index = (int32_t)profile->site_count;
    if (type == BP_ENTRY_MISUSE) {
        entry->misuse.process = owner;
        process->misuse_count++;
        KEEP(profile->misuses, profile->misuse_count, entry);
    } else if (type == BP_ENTRY_LEAK || type == BP_ENTRY_HOLDING) {
        if (type == BP_ENTRY_HOLDING && entry->leak.fate == BP_FATE_LOST)
            reject(merging, "fate", "is that of a leak");
        entry->leak.process = owner;
        process->leak_count++;
        KEEP(profile->leaks, profile->leak_count, entry);
    } else if (type == BP_ENTRY_TIME) {
        check_count(merging, "total_ns", entry->time.total_ns / 1000 + 1, 1);
        process->time_count++;
        KEEP(profile->times, profile->time_count, entry);
    } else {
        struct bp_site *site = &entry->site;
        if (site->freed > site->count)
            reject(merging, "", "frees more objects than it made");
        site->process = owner;
        site->root = site->parent == BP_NONE ? index : profile->sites[site->parent].root;
        site->next_in_nest = BP_NONE;
        if (site->root != index) {
            site->next_in_nest = profile->sites[site->root].next_in_nest;
            profile->sites[site->root].next_in_nest = index;
        }
        process->site_count++;
        KEEP(profile->sites, profile->site_count, entry);
    }
    return type == BP_ENTRY_SITE ? index : BP_NONE;
}

static void add_to_array(struct position *at, const union bp_entry *entry)
{
    size_t *count = &BP_AT(at->owner->kept, at->list->count, size_t), size = at->list->item_size;
    char **items = &BP_AT(at->owner->kept, at->list->items, char *);
    *items = bp_array_grow(*items, *count, size);
    at->kept = memcpy(*items + (*count)++ * size, entry, size);
}

static const char *string_at(const struct merging *merging, int32_t index)
{
    return index == BP_NONE ? NULL : merging->strings->pdata[index];
}

static int knowledge(const struct bp_place *place)
{
    return (place->function != NULL) + (place->file != NULL) + (place->source != NULL);
}

static void add_place(struct merging *merging, const struct bp_place_entry *entry)
{
    check_range(merging, "line", entry->line, INT32_MAX);
    struct bp_place place = {.symbol = string_at(merging, entry->symbol),
                             .function = string_at(merging, entry->function),
                             .file = string_at(merging, entry->file),
                             .source = string_at(merging, entry->source),
                             .line = (int32_t)entry->line,
                             .traits = (unsigned)entry->traits & UINT8_MAX};
    const struct bp_frame *frame = &merging->profile->frames[entry->frame];
    if (entry->frame != merging->place_frame) {
        merging->place_frame = entry->frame;
        merging->wants_places = !frame->place_count || knowledge(&place) > knowledge(frame->places);
        if (merging->wants_places)
            bp_frame_clear_places(merging->profile, entry->frame);
    }
    if (merging->wants_places && frame->place_count == BP_MAX_PLACES_PER_FRAME)
        reject(merging, "", "is past the limit of %d for one frame", BP_MAX_PLACES_PER_FRAME);
    else if (merging->wants_places)
        bp_frame_add_place(merging->profile, entry->frame, &place);
}

/* Returns the entry's index in the profile, if it is of a type that can be referred to. */
static int32_t add_entry(struct merging *merging, enum bp_entry_type type, union bp_entry *entry)
{
    switch (type) {
    case BP_ENTRY_DOCUMENT:
        merging->has_symbols = entry->document.has_symbols;
        break;
    case BP_ENTRY_MODULE:
        return add_module(merging, &entry->module);
    case BP_ENTRY_FRAME:
        check_range(merging, "address", entry->frame.address, INT64_MAX);
        return bp_profile_add_frame(merging->profile, entry->frame.module,
                                    (uint64_t)entry->frame.address);
    case BP_ENTRY_STACK:
        return entry->parent_stack;
    case BP_ENTRY_STACK_FRAME:
        extend_stack(merging, entry->stack_frame);
        break;
    case BP_ENTRY_LITERAL:
        return add_literal(merging, &entry->literal);
    case BP_ENTRY_CAPTURE:
        check_capture(merging, merging->at->owner->kept, &entry->capture);
        break;
    case BP_ENTRY_PROCESS:
        add_process(merging, &entry->process);
        break;
    case BP_ENTRY_SITE:
    case BP_ENTRY_TIME:
    case BP_ENTRY_MISUSE:
    case BP_ENTRY_LEAK:
    case BP_ENTRY_HOLDING:
        return add_to_process(merging, merging->at->owner->kept, type, entry);
    case BP_ENTRY_MEMBER:
        if (!bp_site_allocates(&merging->profile->sites[entry->member.site]))
            reject(merging, "site", "is neither a copy nor a cell move");
        break;
    case BP_ENTRY_STRING:
        g_ptr_array_add(merging->strings, (char *)entry->text);
        return (int32_t)merging->strings->len - 1;
    case BP_ENTRY_PLACE:
        add_place(merging, &entry->place);
        break;
    default:
        break;
    }
    if (merging->at->list->item_size)
        add_to_array(merging->at, entry);
    return BP_NONE;
}

/* A stack starts as deep as its parent, which is still numbered as in the file. */
static void start_depth(GArray *depths, int32_t parent)
{
    int depth = (guint)parent < depths->len ? g_array_index(depths, int, parent) : 0;
    g_array_append_val(depths, depth);
}

static void renumber_forward(struct merging *merging, struct position *at)
{
    const struct renumbering *sites = &merging->tables[BP_ENTRY_SITE];
    for (const struct bp_field *field = bp_schema[BP_ENTRY_SITE].fields; field->name; field++) {
        for (at->index = 0; field->rules & BP_FORWARD && at->index < sites->count; at->index++) {
            struct bp_site *site = &merging->profile->sites[sites->indexes[at->index]];
            renumber(merging, field, &BP_FIELD_IN(site, field, int32_t));
        }
    }
}

static void give_sites_their_times(struct bp_profile *profile)
{
    const struct bp_process *process = &profile->processes[profile->process_count - 1];
    if (!process->time_count)
        return;
    struct bp_time *times = &profile->times[process->first_time];
    g_autofree int32_t *sites = g_new(int32_t, process->time_count);
    for (size_t i = 0; i < process->time_count; i++)
        sites[i] = times[i].site;
    bp_sort_by_key(times, process->time_count, sizeof *times, sites);
    for (size_t i = profile->time_count; i-- > process->first_time;) {
        struct bp_site *site = &profile->sites[profile->times[i].site];
        site->first_time = (uint32_t)i;
        site->time_count++;
    }
}

static void merge_list(struct merging *merging, const union bp_entry *owner,
                       const struct bp_field *list);

/* A cycle through a closure may have no block in it. */
static bool is_about_anything(const struct bp_leak *leak)
{
    return leak->members || (leak->cycle && leak->fate != BP_FATE_REACHABLE);
}

static void merge_entry(struct merging *merging, enum bp_entry_type type, union bp_entry *entry)
{
    if (type == BP_ENTRY_STACK)
        start_depth(merging->stack_depths, entry->parent_stack);
    adopt_fields(merging, type, entry);
    if (merging->failed)
        return;
    int32_t index = add_entry(merging, type, entry);
    struct renumbering *table = &merging->tables[type];
    if (type == BP_ENTRY_STACK)
        KEEP(table->indexes, table->count, &index); /* its frames then extend it */
    else if (index != BP_NONE)
        *BP_APPEND(table->indexes, table->count) = index;
    for (const struct bp_field *field = bp_first_list(&bp_schema[type]); field->name; field++) {
        if (bp_field_is_open(entry, field) && !merging->failed)
            merge_list(merging, entry, field);
    }
    if ((type == BP_ENTRY_LEAK || type == BP_ENTRY_HOLDING) &&
        !is_about_anything(merging->at->kept))
        reject(merging, "members", "is empty");
}

static void merge_list(struct merging *merging, const union bp_entry *owner,
                       const struct bp_field *list)
{
    struct bp_entry_source *source = merging->source;
    enum bp_entry_type type = list->target;
    struct position at = {.owner = merging->at, .list = list};
    merging->at = &at;
    for (bool more = true; more && !merging->failed; at.index++) {
        union bp_entry entry;
        more = source->next(source, owner, list, at.index, &entry);
        if (source->fault)
            reject(merging, source->faulty ? source->faulty->name : "", "%s", source->fault);
        else if (more)
            merge_entry(merging, type, &entry);
    }
    if (type == BP_ENTRY_SITE)
        renumber_forward(merging, &at);
    else if (type == BP_ENTRY_TIME && !merging->failed)
        give_sites_their_times(merging->profile);
    merging->at = at.owner;
}

bool bp_profile_merge(struct bp_profile *profile, const char *origin,
                      struct bp_entry_source *source, struct bp_error *err)
{
    g_autoptr(GArray) stack_depths = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    struct merging merging = {.profile = profile,
                              .source = source,
                              .err = err,
                              .origin = g_string_chunk_insert_const(profile->texts, origin),
                              .at = &(struct position){.kept = profile},
                              .stack_depths = stack_depths,
                              .strings = strings,
                              .place_frame = BP_NONE};
    merge_list(&merging, NULL, &bp_document_field);
    for (size_t i = 0; i < BP_ENTRY_TYPE_COUNT; i++)
        g_free(merging.tables[i].indexes);
    return !merging.failed;
}
