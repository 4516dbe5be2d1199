/* analyzer/views/pen.h: text for a terminal, in colour where that is wanted. */
#pragma once
#include "analyzer/profile/profile.h"

#include <stdio.h>

enum bp_ink { BP_PLAIN, BP_BOLD, BP_DIM, BP_RED, BP_YELLOW, BP_GREEN, BP_CYAN };

struct bp_pen {
    FILE *out;
    const struct bp_profile *profile;
    bool colour;
    bool full_stacks;
};

/* True for a terminal, unless NO_COLOR is set or TERM is dumb. */
bool bp_wants_colour(FILE *stream);

void bp_put(const struct bp_pen *pen, enum bp_ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Whole lines: `lead`, then `text` wrapped beneath itself. */
void bp_put_paragraph(const struct bp_pen *pen, int indent, enum bp_ink ink, const char *lead,
                      const char *text);

/* How many of `count` details to show. */
static inline size_t bp_details_shown(const struct bp_pen *pen, size_t count, size_t limit)
{
    return pen->full_stacks ? count : MIN(count, limit);
}

/* A whole line, "... 3 more places", unless all were shown. */
void bp_put_omitted(const struct bp_pen *pen, int indent, size_t count, size_t shown,
                    const char *noun);

/* A blank line, then the title. */
void bp_put_heading(const struct bp_pen *pen, const char *title, const char *remark);

/* Part of a line: "server.c:41, in handle_request". */
void bp_put_place(const struct bp_pen *pen, const struct bp_place *place);

/* A whole line with the place's source text; nothing if it has none. */
void bp_put_source(const struct bp_pen *pen, int indent, const struct bp_place *place);

/* Whole lines: the callers of the user's place on this stack, at most `limit` of them. */
void bp_put_callers(const struct bp_pen *pen, int indent, int32_t stack, size_t limit);
bool bp_has_callers(const struct bp_pen *pen, int32_t stack);

/* Whole lines: where each hop was queued from, with at most `limit` callers. `trail` may be NULL.
 */
void bp_put_trail(const struct bp_pen *pen, int indent, const struct bp_hops *trail, size_t limit);
