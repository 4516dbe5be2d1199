#include "analyzer/image/outside_state.h"

#include "analyzer/base/text.h"
#include "analyzer/image/modules.h"
#include "analyzer/profile/limits.h"
#include "preload/graph/signpost.h"

#include <string.h>

enum { BLANK_TAIL = 512 }; /* so that a damaged record is read no further than that */

static struct bp_state_header *header(struct bp_records *records)
{
    return (struct bp_state_header *)((struct bp_outside_state *)records)->bytes;
}

static bool make_room(struct bp_outside_state *state, size_t size)
{
    if (size + BLANK_TAIL <= state->capacity)
        return true;
    size_t capacity = size + size / 2 + BLANK_TAIL;
    char *bytes = size >> 20 < BP_MAX_STATE_MIB ? g_try_realloc(state->bytes, capacity) : NULL;
    if (!bytes)
        return false;
    memset(bytes + state->capacity, 0, capacity - state->capacity);
    state->bytes = bytes;
    state->capacity = capacity;
    return true;
}

static bp_ref add_record(struct bp_records *records, enum bp_record_type type, const void *contents,
                         size_t size, const char *text)
{
    struct bp_outside_state *state = (struct bp_outside_state *)records;
    size_t text_size = text ? strnlen(text, BP_SMALLEST_PAGE) : 0, start = header(records)->used;
    size_t whole = bp_round_up(size + text_size + (text != NULL), BP_UNIT);
    if (!make_room(state, start + whole))
        return 0;
    memcpy(mempcpy(state->bytes + start, contents, size), text ? text : "", text_size);
    *(struct bp_record *)(state->bytes + start) =
        (struct bp_record){(uint16_t)type, (uint16_t)(whole / BP_UNIT)};
    header(records)->file_size = header(records)->used = start + whole;
    return header(records)->base + (bp_ref)(start / BP_UNIT);
}

static void *find_record(struct bp_records *records, bp_ref ref, enum bp_record_type type)
{
    const struct bp_state_header *start = header(records);
    size_t offset = (size_t)(bp_ref)(ref - start->base) * BP_UNIT;
    if (offset < sizeof *start || offset >= start->used)
        return NULL;
    struct bp_record *record = (struct bp_record *)((char *)start + offset);
    return record->type == type ? record : NULL;
}

static bp_ref add_module(struct bp_records *records, const struct bp_image_module *module)
{
    struct bp_module_record record = {0};
    bp_describe_module(&((struct bp_outside_state *)records)->outside->image, module, &record);
    return add_record(records, BP_RECORD_MODULE, &record, offsetof(struct bp_module_record, path),
                      module->path);
}

/* A child that has recorded nothing still has its parent's state. A core file has only the name of
 * the state file, which is of use until that process ends. */
static bool copy_own_state(struct bp_outside_state *state)
{
    struct bp_image *image = &state->outside->image;
    const struct bp_signpost *profiler = bp_find_profiler(image);
    const struct bp_state_header *own =
        profiler ? BP_IMAGE_AT(image, bp_image_word(image, (uintptr_t)profiler->header),
                               struct bp_state_header)
                 : NULL;
    if (!own || own->version != BP_STATE_VERSION ||
        own->pid != (uint32_t)state->outside->inner_pid || own->verdict ||
        own->used < sizeof *own || own->used % BP_UNIT)
        return false;
    uintptr_t place = (uintptr_t)profiler->chunks + own->base / BP_CHUNK_UNITS * sizeof place;
    for (size_t at = 0, used = own->used; at < used; at += BP_CHUNK_SIZE, place += sizeof place) {
        size_t size = MIN(BP_CHUNK_SIZE, used - at);
        const void *chunk = bp_image_bytes(image, bp_image_word(image, place), size);
        if (!chunk || (!at && chunk != own) || !make_room(state, at + size))
            return false;
        memcpy(state->bytes + at, chunk, size);
    }
    return true;
}

static void start_empty(struct bp_outside_state *state)
{
    const struct bp_outside_image *outside = state->outside;
    const struct bp_image_module *program = bp_image_module(&outside->image, outside->entry_point);
    g_free(state->bytes);
    state->bytes = g_malloc0(state->capacity = sizeof(struct bp_state_header) + BLANK_TAIL);
    struct bp_state_header *start = header(&state->records);
    *start = (struct bp_state_header){.version = BP_STATE_VERSION,
                                      .used = sizeof *start,
                                      .started_us = (uint64_t)g_get_real_time(),
                                      .caveats = 1U << BP_CAVEAT_UNPROFILED};
    memcpy(start->magic, BP_STATE_MAGIC, sizeof start->magic);
    g_strlcpy(start->name, program ? bp_base_name(program->path) : "unknown", sizeof start->name);
    bp_ref executable = program ? add_module(&state->records, program) : 0;
    header(&state->records)->executable = executable;
}

void bp_outside_state_open(struct bp_outside_state *state, struct bp_outside_image *outside)
{
    *state = (struct bp_outside_state){.records = {header, add_record, find_record, add_module},
                                       .outside = outside};
    if (!copy_own_state(state))
        start_empty(state);
    struct bp_state_header *start = header(&state->records);
    start->file_size = start->used;
    start->pid = (uint32_t)outside->pid;
    start->ppid = (uint32_t)outside->ppid;
    start->ending = start->ending ? start->ending : BP_ENDING_RUNNING;
    if (!outside->is_core) /* its own clock stands still while it is idle */
        start->now_us = MAX(start->now_us, (uint64_t)g_get_real_time() - start->started_us);
    start->caveats |= outside->caveats;
}
