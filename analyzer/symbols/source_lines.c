#include "analyzer/symbols/source_lines.h"

#include "analyzer/base/file.h"
#include "analyzer/profile/place.h"

#include <sys/stat.h>

enum { MAX_SOURCE_FILE_BYTES = 64 << 20, MAX_LINE_CHARACTERS = 160 };

struct wanted {
    const struct bp_profile *profile;
    GPtrArray *places;
    GHashTable *seen;
};

static void want(struct wanted *wanted, const struct bp_place *place)
{
    if (place && place->line && !place->system && wanted->profile->frames[place->frame].built &&
        g_hash_table_add(wanted->seen, (void *)place))
        g_ptr_array_add(wanted->places, (void *)place);
}

static int in_file_order(const void *a, const void *b)
{
    return bp_place_compare(*(struct bp_place *const *)a, *(struct bp_place *const *)b);
}

static const char *line_text(struct bp_profile *profile, const char *start)
{
    g_autofree char *line = g_strndup(start, strcspn(start, "\r\n"));
    g_strstrip(g_strdelimit(line, "\t", ' '));
    const char *text = bp_profile_text(profile, line);
    if (g_utf8_strlen(text, -1) <= MAX_LINE_CHARACTERS)
        return text[0] ? text : NULL;
    int length = (int)(g_utf8_offset_to_pointer(text, MAX_LINE_CHARACTERS) - text);
    return bp_profile_format(profile, "%.*s...", length, text);
}

/* The places are all in one file, in the order of their lines. */
static void attach_from_file(struct bp_profile *profile, struct bp_place **places, size_t count)
{
    struct stat status;
    struct bp_error ignored;
    size_t size;
    if (stat(places[0]->file, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    g_autofree char *text = bp_read_file(places[0]->file, MAX_SOURCE_FILE_BYTES, &size, &ignored);
    const char *start = text;
    int32_t line = 1;
    for (size_t i = 0; i < count; i++) {
        for (; start && line < places[i]->line; line++) {
            start = strchr(start, '\n');
            start = start ? start + 1 : NULL;
        }
        if (start && status.st_mtime <= profile->frames[places[i]->frame].built)
            places[i]->source = line_text(profile, start);
    }
}

void bp_attach_source_lines(struct bp_profile *profile)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    struct wanted wanted = {profile, list, seen};
    for (size_t i = 0; i < profile->literal_count; i++)
        want(&wanted, profile->literals[i].place);
    for (size_t i = 0; i < profile->site_count; i++) {
        if (profile->sites[i].parent != BP_NONE)
            continue;
        want(&wanted, bp_stack_place(profile, profile->sites[i].stack));
        want(&wanted, profile->sites[i].charged);
    }
    for (size_t i = 0; i < profile->misuse_count; i++)
        want(&wanted, bp_stack_place(profile, profile->misuses[i].stack));
    for (const struct bp_leak *leak = profile->leaks; leak < profile->leaks + profile->leak_count;
         leak++) {
        for (size_t i = 0; i < leak->cycle_length; i++)
            want(&wanted, leak->cycle[i].frame == BP_NONE
                              ? NULL
                              : profile->frames[leak->cycle[i].frame].places);
    }
    g_ptr_array_sort(list, in_file_order);
    struct bp_place **places = (struct bp_place **)list->pdata;
    for (size_t first = 0, end = 0; first < list->len; first = end) {
        while (end < list->len && places[end]->file == places[first]->file)
            end++;
        attach_from_file(profile, places + first, end - first);
    }
}

void bp_remove_source_lines(struct bp_profile *profile)
{
    for (size_t i = 0; i < profile->frame_count; i++) {
        for (size_t place = 0; place < profile->frames[i].place_count; place++)
            profile->frames[i].places[place].source = NULL;
    }
}
