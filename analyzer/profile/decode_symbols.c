/* The symbols of a self-contained profile: the places of frames and the captures of literals. */
#include "analyzer/base/array.h"
#include "analyzer/profile/decode.h"
#include "analyzer/profile/limits.h"
#include "analyzer/profile/place.h"

enum { FRAME, SYMBOL, FUNCTION, FILE_NAME, LINE, SOURCE, PLACE_COLUMNS };

struct places {
    const char **strings;
    size_t string_count;
    int32_t frame; /* of the previous row */
    bool wanted;   /* false if another file has already said as much about that frame */
};

static const char *read_string(struct bp_reader *reader, struct bp_value value,
                               const struct places *places)
{
    int64_t index = bp_read_integer(reader, value, BP_NONE, (int64_t)places->string_count - 1);
    return reader->failed || index == BP_NONE ? NULL : places->strings[index];
}

static int knowledge(const struct bp_place *place)
{
    return (place->function != NULL) + (place->file != NULL) + (place->source != NULL);
}

static void read_place(struct bp_reader *reader, const struct bp_value *row, void *context)
{
    struct places *places = context;
    struct bp_place place = {.frame = bp_read_index(reader, bp_item(row, FRAME), &reader->frames)};
    place.symbol = read_string(reader, bp_item(row, SYMBOL), places);
    place.function = read_string(reader, bp_item(row, FUNCTION), places);
    place.file = read_string(reader, bp_item(row, FILE_NAME), places);
    place.line = (int32_t)bp_read_integer(reader, bp_item(row, LINE), 0, INT32_MAX);
    place.source = read_string(reader, bp_item(row, SOURCE), places);
    if (reader->failed)
        return;
    const struct bp_frame *frame = &reader->profile->frames[place.frame];
    if (place.frame != places->frame) {
        places->frame = place.frame;
        places->wanted = !frame->place_count || knowledge(&place) > knowledge(frame->places);
        if (places->wanted)
            bp_frame_clear_places(reader->profile, place.frame);
    }
    if (places->wanted && frame->place_count == BP_MAX_PLACES_PER_FRAME)
        bp_reject(reader, *row, "is past the limit of %d for one frame", BP_MAX_PLACES_PER_FRAME);
    else if (places->wanted)
        bp_frame_add_place(reader->profile, place.frame, &place);
}

void bp_decode_places(struct bp_reader *reader, const struct bp_value *symbols)
{
    struct bp_value strings = bp_member(symbols, "strings");
    struct places places = {.frame = BP_NONE};
    for (size_t i = 0, count = bp_read_length(reader, strings); i < count; i++)
        *BP_APPEND(places.strings, places.string_count) =
            bp_read_text(reader, bp_required(reader, bp_item(&strings, i)));
    bp_read_each(reader, bp_member(symbols, "places"), PLACE_COLUMNS, read_place, &places);
    g_free(places.strings);
}

static void read_capture(struct bp_reader *reader, const struct bp_value *entry, void *owner)
{
    struct bp_literal *literal = owner;
    struct bp_capture *capture = BP_APPEND(literal->captures, literal->capture_count);
    capture->name = bp_read_text(reader, bp_required(reader, bp_member(entry, "name")));
    capture->type = bp_read_text(reader, bp_required(reader, bp_member(entry, "type")));
    capture->kind = bp_read_word(reader, bp_member(entry, "kind"), bp_capture_kind_names);
    capture->offset = bp_read_integer(reader, bp_member(entry, "offset"), 0, literal->size);
    capture->size = bp_read_integer(reader, bp_member(entry, "size"), 0, literal->size);
    capture->cell_size = bp_read_number(reader, bp_member(entry, "cell_size"));
    capture->bulk_name = bp_read_text(reader, bp_member(entry, "bulk_name"));
    if (!capture->bulk_name)
        return;
    capture->bulk_type = bp_read_text(reader, bp_required(reader, bp_member(entry, "bulk_type")));
    capture->bulk_size = bp_read_integer(reader, bp_member(entry, "bulk_size"), 0, capture->size);
}

void bp_decode_captures(struct bp_reader *reader, const struct bp_value *entry,
                        struct bp_literal *literal)
{
    struct bp_value captures = bp_member(entry, "captures");
    if (!captures.json)
        return;
    g_clear_pointer(&literal->captures, g_free);
    literal->capture_count = 0;
    literal->described = true;
    literal->declared_type = bp_read_text(reader, bp_member(entry, "type"));
    bp_read_each(reader, captures, BP_OBJECTS, read_capture, literal);
}
