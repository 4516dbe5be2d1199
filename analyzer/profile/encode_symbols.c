/* The counterpart of decode_symbols.c. */
#include "analyzer/base/index_map.h"
#include "analyzer/profile/encode.h"

struct strings {
    json_t *list;
    GHashTable *indexes; /* by address: the profile keeps one copy of each text */
};

static int string_index(struct strings *strings, const char *text)
{
    if (!text)
        return BP_NONE;
    size_t count = json_array_size(strings->list);
    int32_t index = bp_index_map_intern(strings->indexes, (uintptr_t)text, count);
    if ((size_t)index == count)
        json_array_append_new(strings->list, json_string(text));
    return index;
}

static json_t *encode_place(struct strings *strings, const struct bp_place *place)
{
    int symbol = string_index(strings, place->symbol);
    int function = string_index(strings, place->function);
    int file = string_index(strings, place->file);
    int source = string_index(strings, place->source);
    return json_pack("[iiiiii]", place->frame, symbol, function, file, place->line, source);
}

json_t *bp_encode_places(const struct bp_profile *profile)
{
    g_autoptr(GHashTable) indexes = bp_index_map_new();
    struct strings strings = {json_array(), indexes};
    json_t *places = json_array();
    for (size_t i = 0; i < profile->frame_count; i++) {
        for (size_t place = 0; place < profile->frames[i].place_count; place++)
            json_array_append_new(places,
                                  encode_place(&strings, &profile->frames[i].places[place]));
    }
    return json_pack("{so so}", "strings", strings.list, "places", places);
}

json_t *bp_encode_captures(const struct bp_literal *literal)
{
    json_t *captures = json_array();
    for (size_t i = 0; i < literal->capture_count; i++) {
        const struct bp_capture *capture = &literal->captures[i];
        json_t *entry = json_pack("{ss ss ss sI sI}", "name", capture->name, "type", capture->type,
                                  "kind", bp_capture_kind_names[capture->kind], "offset",
                                  BP_INT(capture->offset), "size", BP_INT(capture->size));
        if (capture->cell_size)
            json_object_set_new(entry, "cell_size", json_integer(capture->cell_size));
        if (capture->bulk_name)
            json_object_update_new(entry, json_pack("{ss ss sI}", "bulk_name", capture->bulk_name,
                                                    "bulk_type", capture->bulk_type, "bulk_size",
                                                    BP_INT(capture->bulk_size)));
        json_array_append_new(captures, entry);
    }
    return captures;
}
