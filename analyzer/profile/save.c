#include "analyzer/profile/save.h"

#include "analyzer/base/json_arena.h"
#include "analyzer/base/output.h"
#include "analyzer/profile/encode.h"
#include "analyzer/profile/limits.h"

static json_t *encode_module(const struct bp_module *module)
{
    const char *disk_path = module->disk_paths->pdata[0];
    g_autoptr(GString) hex = g_string_new(NULL);
    for (const char *byte = strcmp(disk_path, module->path) != 0 ? disk_path : ""; *byte; byte++)
        g_string_append_printf(hex, "%02x", (unsigned char)*byte);
    return json_pack("{ss ss* ss sI sI ss}", "path", module->path, "path_hex",
                     hex->len ? hex->str : NULL, "build_id", module->build_id, "size",
                     BP_INT(module->size), "mtime", BP_INT(module->mtime), "symbols",
                     bp_symbol_level_names[module->symbols]);
}

static json_t *encode_literal(const struct bp_literal *literal)
{
    return json_pack("{si si sI sI ss sb ss* so*}", "invoke", literal->invoke, "builder",
                     literal->builder, "size", BP_INT(literal->size), "flags",
                     BP_INT(literal->flags), "signature",
                     literal->signature ? literal->signature : "", "guarded", literal->guarded,
                     "type", literal->declared_type, "captures",
                     literal->described ? bp_encode_captures(literal) : NULL);
}

/* A stack needs a row if something refers to it or several rows share it. */
enum { SHARED = 2 };

static uint8_t *count_users(const struct bp_profile *profile)
{
    uint8_t *users = g_new0(uint8_t, profile->stack_count + 1);
    for (size_t i = 0; i < profile->site_count; i++)
        users[profile->sites[i].stack + 1] = SHARED;
    for (size_t i = 0; i < profile->misuse_count; i++)
        users[profile->misuses[i].stack + 1] = SHARED;
    for (size_t i = profile->stack_count; i-- > 0;) {
        uint8_t *of_parent = &users[profile->stacks[i].parent + 1];
        if (users[i + 1] && *of_parent < SHARED)
            ++*of_parent;
    }
    return users;
}

static json_t *encode_stack(const struct bp_profile *profile, int32_t stack, const int32_t *rows)
{
    int32_t frames[BP_MAX_STACK_DEPTH];
    size_t count = 0;
    do {
        frames[count++] = profile->stacks[stack].frame;
        stack = profile->stacks[stack].parent;
    } while (stack != BP_NONE && rows[stack] == BP_NONE && count < G_N_ELEMENTS(frames));
    json_t *row = json_pack("[i]", stack == BP_NONE ? BP_NONE : rows[stack]);
    while (count)
        json_array_append_new(row, json_integer(frames[--count]));
    return row;
}

static json_t *encode_stacks(const struct bp_profile *profile, int32_t *rows)
{
    g_autofree uint8_t *users = count_users(profile); /* from BP_NONE up */
    json_t *list = json_array();
    for (size_t i = 0; i < profile->stack_count; i++) {
        rows[i] = users[i + 1] == SHARED ? (int32_t)json_array_size(list) : BP_NONE;
        if (rows[i] != BP_NONE)
            json_array_append_new(list, encode_stack(profile, (int32_t)i, rows));
    }
    return list;
}

static json_t *encode(const struct bp_profile *profile)
{
    json_t *modules = json_array(), *frames = json_array(), *literals = json_array();
    json_t *processes = json_array();
    g_autofree int32_t *stack_rows = g_new(int32_t, profile->stack_count);
    json_t *stacks = encode_stacks(profile, stack_rows);
    for (size_t i = 0; i < profile->module_count; i++)
        json_array_append_new(modules, encode_module(&profile->modules[i]));
    for (size_t i = 0; i < profile->frame_count; i++)
        json_array_append_new(frames, json_pack("[iI]", profile->frames[i].module,
                                                BP_INT(profile->frames[i].address)));
    for (size_t i = 0; i < profile->literal_count; i++)
        json_array_append_new(literals, encode_literal(&profile->literals[i]));
    for (size_t i = 0; i < profile->process_count; i++)
        json_array_append_new(processes,
                              bp_encode_process(profile, &profile->processes[i], stack_rows));
    return json_pack("{ss si so so so so so so}", "format", BP_FORMAT_NAME, "version",
                     BP_FORMAT_VERSION, "modules", modules, "frames", frames, "stacks", stacks,
                     "literals", literals, "processes", processes, "symbols",
                     bp_encode_places(profile));
}

bool bp_profile_write(const struct bp_profile *profile, FILE *stream)
{
    bp_json_arena_begin((size_t)BP_MAX_PARSE_MIB << 20);
    json_t *document = encode(profile);
    if (!bp_json_arena_ran_out())
        json_dumpf(document, stream, JSON_COMPACT);
    bool whole = !bp_json_arena_ran_out();
    bp_json_arena_end();
    fputc('\n', stream);
    return whole && ftello(stream) <= (off_t)BP_MAX_FILE_MIB << 20;
}

bool bp_profile_save(const struct bp_profile *profile, const char *path, struct bp_error *err)
{
    struct bp_output output;
    if (!bp_output_open(&output, path, BP_OUTPUT_PRIVATE, err))
        return false;
    if (bp_profile_write(profile, output.stream))
        return bp_output_close(&output, err);
    bp_output_discard(&output);
    return bp_fail(err,
                   "the profile needs more memory than is free, or is past the limit of %d MiB",
                   BP_MAX_FILE_MIB);
}
