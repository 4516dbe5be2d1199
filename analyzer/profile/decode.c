#include "analyzer/profile/decode.h"

#include "analyzer/base/array.h"
#include "analyzer/profile/limits.h"

static void remember(struct bp_table *table, int32_t index)
{
    *BP_APPEND(table->indexes, table->count) = index;
}

static const char *read_hexadecimal(struct bp_reader *reader, struct bp_value value)
{
    const char *digits = bp_read_text(reader, value);
    if (digits && (strlen(digits) % 2 || digits[strspn(digits, "0123456789abcdefABCDEF")]))
        bp_reject(reader, value, "is not hexadecimal");
    return reader->failed || !digits ? "" : digits;
}

static char *read_disk_path(struct bp_reader *reader, const struct bp_value *entry)
{
    struct bp_value path = bp_required(reader, bp_member(entry, "path"));
    const char *digits = read_hexadecimal(reader, bp_member(entry, "path_hex"));
    if (!bp_read_text(reader, path))
        return NULL;
    if (!*digits)
        return g_strdup(json_string_value(path.json));
    GString *bytes = g_string_new(NULL);
    for (; *digits; digits += 2)
        g_string_append_c(
            bytes, (char)(g_ascii_xdigit_value(digits[0]) * 16 + g_ascii_xdigit_value(digits[1])));
    return g_string_free(bytes, FALSE);
}

static void read_module(struct bp_reader *reader, const struct bp_value *entry,
                        G_GNUC_UNUSED void *context)
{
    g_autofree char *path = read_disk_path(reader, entry);
    g_autofree char *build_id =
        g_ascii_strdown(read_hexadecimal(reader, bp_member(entry, "build_id")), -1);
    int64_t size = bp_read_number(reader, bp_member(entry, "size"));
    int64_t mtime = bp_read_integer(reader, bp_member(entry, "mtime"), INT64_MIN, INT64_MAX);
    enum bp_symbol_level symbols =
        bp_read_word(reader, bp_member(entry, "symbols"), bp_symbol_level_names);
    if (reader->failed)
        return;
    int32_t index = bp_profile_add_module(reader->profile, path, build_id, size, mtime);
    struct bp_module *module = &reader->profile->modules[index];
    module->symbols = MAX(module->symbols, symbols);
    remember(&reader->modules, index);
}

static void read_frame(struct bp_reader *reader, const struct bp_value *row,
                       G_GNUC_UNUSED void *context)
{
    int32_t module = bp_read_reference(reader, bp_item(row, 0), &reader->modules);
    int64_t address = bp_read_integer(reader, bp_item(row, 1), 0, INT64_MAX);
    remember(&reader->frames, bp_profile_add_frame(reader->profile, module, (uint64_t)address));
}

/* A parent is an earlier row, so the table cannot loop. */
static void read_stack(struct bp_reader *reader, const struct bp_value *row, void *row_depths)
{
    size_t *depths = row_depths, length = json_array_size(row->json);
    int32_t stack = bp_read_reference(reader, bp_item(row, 0), &reader->stacks);
    depths[row->index] = length - 1;
    if (stack != BP_NONE)
        depths[row->index] += depths[bp_read_number(reader, bp_item(row, 0))];
    if (depths[row->index] > BP_MAX_STACK_DEPTH)
        bp_reject(reader, *row, "is deeper than the limit of %d frames", BP_MAX_STACK_DEPTH);
    for (size_t i = 1; i < length; i++) {
        int32_t frame = bp_read_index(reader, bp_item(row, i), &reader->frames);
        if (reader->failed)
            return;
        stack = bp_profile_add_stack(reader->profile, stack, frame);
    }
    remember(&reader->stacks, stack);
}

static void read_literal(struct bp_reader *reader, const struct bp_value *entry,
                         G_GNUC_UNUSED void *context)
{
    struct bp_literal literal = {0};
    literal.invoke =
        bp_read_reference(reader, bp_required(reader, bp_member(entry, "invoke")), &reader->frames);
    literal.builder = bp_read_reference(reader, bp_member(entry, "builder"), &reader->frames);
    literal.size = bp_read_number(reader, bp_member(entry, "size"));
    literal.flags = bp_read_integer(reader, bp_member(entry, "flags"), INT32_MIN, UINT32_MAX);
    literal.signature = bp_read_text(reader, bp_member(entry, "signature"));
    literal.guarded = bp_read_flag(reader, bp_member(entry, "guarded"));
    if (literal.signature && !literal.signature[0])
        literal.signature = NULL;
    int32_t index = bp_profile_add_literal(reader->profile, &literal);
    bp_decode_captures(reader, entry, &reader->profile->literals[index]);
    remember(&reader->literals, index);
}

static bool check_format(const json_t *document, struct bp_error *err)
{
    const char *format = json_string_value(json_object_get(document, "format"));
    if (g_strcmp0(format, BP_REPORT_FORMAT_NAME) == 0) {
        bp_fail(err, "this is a report, not a profile");
        return bp_error_mend(err, "name the file that the report was made from");
    }
    if (g_strcmp0(format, BP_FORMAT_NAME) != 0)
        return bp_fail(err,
                       "not a blockprof profile: it has no \"format\": \"" BP_FORMAT_NAME "\"");
    double version = json_number_value(json_object_get(document, "version"));
    if (version > BP_FORMAT_VERSION) {
        bp_fail(err, "its format version is %g, and this blockprof reads up to version %d", version,
                BP_FORMAT_VERSION);
        return bp_error_mend(err, "upgrade blockprof");
    }
    return version == BP_FORMAT_VERSION || bp_fail(err, "damaged profile: it has no valid version");
}

bool bp_decode(struct bp_profile *profile, const char *origin, json_t *document,
               struct bp_error *err)
{
    if (!check_format(document, err))
        return false;
    struct bp_reader reader = {
        .profile = profile,
        .origin = bp_profile_text(profile, origin),
        .err = err,
        .has_symbols = json_object_get(document, "symbols") != NULL,
        .modules.noun = "module",
        .frames.noun = "frame",
        .stacks.noun = "stack",
        .literals.noun = "literal",
        .sites.noun = "site",
    };
    struct bp_value top = {.json = document};
    struct bp_value stacks = bp_member(&top, "stacks"), symbols = bp_member(&top, "symbols");
    struct bp_value processes = bp_member(&top, "processes");
    g_autofree size_t *depths = g_new0(size_t, json_array_size(stacks.json));
    bp_read_each(&reader, bp_member(&top, "modules"), BP_OBJECTS, read_module, NULL);
    bp_read_each(&reader, bp_member(&top, "frames"), 2, read_frame, NULL);
    bp_read_each(&reader, stacks, 1, read_stack, depths);
    bp_read_each(&reader, bp_member(&top, "literals"), BP_OBJECTS, read_literal, NULL);
    bp_read_each(&reader, processes, BP_OBJECTS, bp_decode_process, NULL);
    if (symbols.json)
        bp_decode_places(&reader, &symbols);
    g_free(reader.modules.indexes);
    g_free(reader.frames.indexes);
    g_free(reader.stacks.indexes);
    g_free(reader.literals.indexes);
    g_free(reader.sites.indexes);
    return !reader.failed;
}
