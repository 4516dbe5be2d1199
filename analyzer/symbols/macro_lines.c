#include "analyzer/symbols/macro_lines.h"

#include <string.h>

/* Without the source, that cannot be ruled out. */
static bool may_span_lines(const struct bp_place *start)
{
    const char *caret = start->source ? strchr(start->source, '^') : NULL;
    if (!caret)
        return true;
    int open = 0;
    for (const char *at = caret; (at = strpbrk(at, "{}")); at++)
        open += *at == '{' ? 1 : -1;
    return open > 0 || !strchr(caret, '{');
}

void bp_mark_macro_lines(struct bp_profile *profile)
{
    g_autofree bool *starts_long_block = g_new0(bool, profile->place_id_count + 1);
    g_autofree bool *is_entry = g_new0(bool, profile->frame_count + 1);
    for (size_t i = 0; i < profile->literal_count; i++) {
        const struct bp_place *start = profile->literals[i].place;
        if (!start)
            continue;
        is_entry[start->frame] = true;
        starts_long_block[start->id] |= start->line && !start->system &&
                                        profile->literals[i].described && may_span_lines(start);
    }
    for (size_t i = 0; i < profile->frame_count; i++) {
        const struct bp_frame *frame = &profile->frames[i];
        for (size_t at = 0; at < frame->place_count && !is_entry[i]; at++)
            frame->places[at].line_is_blocks = starts_long_block[frame->places[at].id];
    }
}
