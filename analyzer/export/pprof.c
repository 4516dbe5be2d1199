/* Protobuf messages that follow one another are read as one, with their lists joined. So each
 * sample, location and string is packed as a profile of its own, and none has to be kept.
 * Parca refuses a profile unless the ids in each list run from 1 in order. */
#include "analyzer/base/index_map.h"
#include "analyzer/export/export.h"
#include "analyzer/export/gzip.h"

#include <pprof.pb-c.h>

#define ADD(writer, list, item)                                                                    \
    do {                                                                                           \
        Pprof__Profile part = PPROF__PROFILE__INIT;                                                \
        part.list = (__typeof__(*part.list)[]){item};                                              \
        part.n_##list = 1;                                                                         \
        pack(writer, &part);                                                                       \
    } while (0)

static const struct {
    const char *type, *unit;
    size_t offset;
} sample_types[] = {
    {"copies", "count", offsetof(struct bp_counts, copies)},
    {"bytes", "bytes", offsetof(struct bp_counts, bytes)},
    {"live_blocks", "count", offsetof(struct bp_counts, live_blocks)},
    {"live_bytes", "bytes", offsetof(struct bp_counts, live_bytes)},
    {"leaked_blocks", "count", offsetof(struct bp_counts, leaked_blocks)},
    {"leaked_bytes", "bytes", offsetof(struct bp_counts, leaked_bytes)},
    {"wait", "microseconds", offsetof(struct bp_counts, wait_us)},
    {"run", "microseconds", offsetof(struct bp_counts, run_us)},
};

struct writer {
    const struct bp_profile *profile;
    GString *packed;
    GHashTable *strings, *mappings, *locations, *functions;
    GArray *path; /* of uint64_t */
};

static void pack(struct writer *writer, const Pprof__Profile *part)
{
    size_t start = writer->packed->len;
    g_string_set_size(writer->packed, start + pprof__profile__get_packed_size(part));
    pprof__profile__pack(part, (uint8_t *)writer->packed->str + start);
}

static int64_t string(struct writer *writer, const char *text)
{
    text = text ? text : "";
    size_t next = g_hash_table_size(writer->strings);
    int32_t index = bp_text_map_intern(writer->strings, text, next);
    if ((size_t)index == next)
        ADD(writer, strings, (char *)text);
    return index;
}

/* Returns true if the key is new, and so its entry is yet to be written. */
static bool take_id(GHashTable *ids, uint64_t key, uint64_t *id)
{
    size_t next = g_hash_table_size(ids);
    *id = (uint64_t)bp_index_map_intern(ids, key, next) + 1;
    return *id > next;
}

static uint64_t function_id(struct writer *writer, const struct bp_place *place)
{
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.name = string(writer, place->name);
    function.filename = string(writer, place->file);
    uint64_t key = bp_pair((int32_t)function.name, (int32_t)function.filename);
    if (take_id(writer->functions, key, &function.id)) {
        function.system_name = string(writer, place->symbol);
        ADD(writer, functions, &function);
    }
    return function.id;
}

/* Every frame has a name, if only "app+0x11c9", so pprof need not look for the binary. */
static uint64_t mapping_id(struct writer *writer, int32_t index)
{
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    if (index == BP_NONE || !take_id(writer->mappings, (uint64_t)index, &mapping.id))
        return mapping.id;
    const struct bp_module *module = &writer->profile->modules[index];
    mapping.memory_limit = INT64_MAX;
    mapping.filename = string(writer, module->path);
    mapping.build_id = string(writer, module->build_id);
    mapping.has_functions = true;
    mapping.has_filenames = mapping.has_line_numbers = mapping.has_inline_frames =
        module->symbols == BP_SYMBOLS_LINES;
    ADD(writer, mappings, &mapping);
    return mapping.id;
}

/* BP_NONE is the frame between two hops of a trail. */
static uint64_t location_id(struct writer *writer, int32_t index)
{
    uint64_t id;
    if (!take_id(writer->locations, (uint64_t)index, &id))
        return id;
    struct bp_place hop = {.name = BP_QUEUED_FRAME};
    const struct bp_frame between_hops = {.module = BP_NONE, .places = &hop, .place_count = 1};
    const struct bp_frame *frame =
        index == BP_NONE ? &between_hops : &writer->profile->frames[index];
    g_autofree Pprof__Line *lines = g_new(Pprof__Line, frame->place_count);
    g_autofree Pprof__Line **list = g_new(Pprof__Line *, frame->place_count);
    for (size_t i = 0; i < frame->place_count; i++) {
        list[i] = &lines[i];
        pprof__line__init(list[i]);
        lines[i].function_id = function_id(writer, &frame->places[i]);
        lines[i].line = frame->places[i].line;
    }
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = id;
    location.mapping_id = mapping_id(writer, frame->module);
    location.address = frame->address;
    location.lines = list;
    location.n_lines = frame->place_count;
    ADD(writer, locations, &location);
    return id;
}

static void add_to_path(struct writer *writer, int32_t frame)
{
    uint64_t id = location_id(writer, frame);
    g_array_append_val(writer->path, id);
}

static void trace_stack(struct writer *writer, int32_t stack)
{
    for (; stack != BP_NONE; stack = writer->profile->stacks[stack].parent)
        add_to_path(writer, writer->profile->stacks[stack].frame);
}

static void trace_path(struct writer *writer, const struct bp_site *site)
{
    g_array_set_size(writer->path, 0);
    trace_stack(writer, site->stack);
    for (size_t hop = 0; hop < bp_hop_count(&site->queued_from); hop++) {
        add_to_path(writer, BP_NONE);
        trace_stack(writer, site->queued_from.stacks[hop]);
    }
}

static void add_sample(struct writer *writer, const struct bp_site *site,
                       const struct bp_counts *counts)
{
    const struct bp_profile *profile = writer->profile;
    int64_t values[G_N_ELEMENTS(sample_types)];
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        values[i] = G_STRUCT_MEMBER(int64_t, counts, sample_types[i].offset);
    Pprof__Label block = PPROF__LABEL__INIT, program = PPROF__LABEL__INIT;
    block.key = string(writer, "block");
    block.text = string(writer, site->literal == BP_NONE ? "__block variable"
                                                         : profile->literals[site->literal].name);
    program.key = string(writer, "program");
    program.text = string(writer, profile->processes[site->process].name);
    trace_path(writer, site);

    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.location_ids = (uint64_t *)writer->path->data;
    sample.n_location_ids = writer->path->len;
    sample.values = values;
    sample.n_values = G_N_ELEMENTS(values);
    sample.labels = (Pprof__Label *[]){&block, &program};
    sample.n_labels = 2;
    ADD(writer, samples, &sample);
}

static Pprof__ValueType value_type(struct writer *writer, size_t index)
{
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = string(writer, sample_types[index].type);
    type.unit = string(writer, sample_types[index].unit);
    return type;
}

static int64_t nanoseconds(int64_t microseconds)
{
    return MIN(microseconds, INT64_MAX / 1000) * 1000;
}

static void add_header(struct writer *writer, const struct bp_analysis *analysis)
{
    string(writer, "");
    for (size_t i = 0; i < G_N_ELEMENTS(sample_types); i++) {
        Pprof__ValueType type = value_type(writer, i);
        ADD(writer, sample_types, &type);
    }
    Pprof__ValueType copies = value_type(writer, 0);
    Pprof__Profile header = PPROF__PROFILE__INIT;
    header.time_nanos = nanoseconds(analysis->started_us);
    header.duration_nanos = nanoseconds(analysis->duration_us);
    header.period_type = &copies;
    header.period = 1;
    header.default_sample_type = copies.type;
    pack(writer, &header);
}

void bp_export_pprof(FILE *out, const struct bp_analysis *analysis)
{
    const struct bp_profile *profile = analysis->profile;
    g_autoptr(GString) packed = g_string_new(NULL);
    g_autoptr(GHashTable) strings = bp_text_map_new(), functions = bp_index_map_new();
    g_autoptr(GHashTable) mappings = bp_index_map_new(), locations = bp_index_map_new();
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    struct writer writer = {profile, packed, strings, mappings, locations, functions, path};
    add_header(&writer, analysis);
    if (profile->process_count) /* pprof takes the first mapping for the program */
        mapping_id(&writer, profile->processes[0].executable);
    for (size_t i = 0; i < profile->site_count; i++) {
        if (!bp_site_allocates(&profile->sites[i]) && !profile->sites[i].time_count)
            continue;
        struct bp_counts counts = bp_site_counts(analysis, i);
        add_sample(&writer, &profile->sites[i], &counts);
    }
    bp_write_gzip(out, (uint8_t *)packed->str, packed->len);
}
