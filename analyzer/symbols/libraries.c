#include "analyzer/symbols/libraries.h"

#include "analyzer/base/pattern.h"
#include "analyzer/profile/place.h"

static bool matches(const struct bp_profile *profile, const struct bp_place *place,
                    const char *pattern)
{
    const struct bp_module *module = bp_place_module(profile, place);
    return bp_pattern_matches(pattern, place->function) ||
           bp_pattern_matches(pattern, place->file) ||
           (module && bp_pattern_matches(pattern, module->name));
}

void bp_mark_libraries(struct bp_profile *profile, const struct bp_words *patterns)
{
    for (size_t pattern = 0; pattern < patterns->count; pattern++) {
        for (size_t i = 0; i < profile->frame_count; i++) {
            const struct bp_frame *frame = &profile->frames[i];
            for (size_t at = 0; at < frame->place_count; at++)
                frame->places[at].system |=
                    matches(profile, &frame->places[at], patterns->items[pattern]);
        }
    }
}
