#include "analyzer/views/pen.h"

#include "analyzer/base/output.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"

#include <glib/gprintf.h>

enum { PAGE_WIDTH = 100 };

bool bp_wants_colour(FILE *stream)
{
    const char *refusal = g_getenv("NO_COLOR");
    return bp_is_capable_terminal(stream) && !(refusal && refusal[0]);
}

void bp_put(const struct bp_pen *pen, enum bp_ink ink, const char *format, ...)
{
    static const char *const codes[] = {
        [BP_BOLD] = "1",      [BP_DIM] = "2",      [BP_RED] = "1;31",
        [BP_YELLOW] = "1;33", [BP_GREEN] = "1;32", [BP_CYAN] = "36"};
    bool inked = pen->colour && ink != BP_PLAIN;
    if (inked)
        fprintf(pen->out, "\033[%sm", codes[ink]);
    va_list arguments;
    va_start(arguments, format);
    g_vfprintf(pen->out, format, arguments);
    va_end(arguments);
    if (inked)
        fputs("\033[0m", pen->out);
}

void bp_put_paragraph(const struct bp_pen *pen, int indent, enum bp_ink ink, const char *lead,
                      const char *text)
{
    fprintf(pen->out, "%*s", indent, "");
    bp_put(pen, lead[0] ? ink : BP_PLAIN, "%s", lead);
    int margin = indent + (int)strlen(lead), column = margin;
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (column > margin && column + 1 + length > PAGE_WIDTH)
            column = fprintf(pen->out, "\n%*s", margin, "") - 1;
        column += fprintf(pen->out, "%s%.*s", column > margin ? " " : "", length, word);
        word += length;
    }
    fputc('\n', pen->out);
}

void bp_put_omitted(const struct bp_pen *pen, int indent, size_t count, size_t shown,
                    const char *noun)
{
    if (count > shown)
        bp_put(pen, BP_DIM, "%*s... %s\n", indent, "",
               bp_counted((int64_t)(count - shown), noun).text);
}

void bp_put_heading(const struct bp_pen *pen, const char *title, const char *remark)
{
    fputc('\n', pen->out);
    bp_put(pen, BP_BOLD, "%s", title);
    if (remark)
        bp_put(pen, BP_DIM, "  %s", remark);
    fputc('\n', pen->out);
}

void bp_put_place(const struct bp_pen *pen, const struct bp_place *place)
{
    g_autofree char *position = bp_place_position(pen->profile, place);
    fputs(bp_place_lead_in(place), pen->out);
    bp_put(pen, place && place->system ? BP_DIM : BP_CYAN, "%s", position);
    if (place && place->function)
        bp_put(pen, place->system ? BP_DIM : BP_PLAIN, ", in %s", bp_place_function(place));
}

void bp_put_source(const struct bp_pen *pen, int indent, const struct bp_place *place)
{
    if (!place || !place->source)
        return;
    bp_put(pen, BP_DIM, "%*s%d | ", indent, "", place->line);
    bp_put(pen, BP_PLAIN, "%s\n", place->source);
}

static void put_caller(const struct bp_pen *pen, int indent, const char *lead,
                       const struct bp_place *place, size_t repeats)
{
    bp_put(pen, BP_DIM, "%*s%s ", indent, "", lead);
    bp_put_place(pen, place);
    if (repeats > 1)
        bp_put(pen, BP_DIM, " (%zu times)", repeats);
    fputc('\n', pen->out);
}

/* The next place worth showing. */
static const struct bp_place *next_caller(const struct bp_pen *pen, struct bp_walk *walk)
{
    return pen->full_stacks ? bp_walk_next(walk) : bp_walk_next_users(walk);
}

bool bp_has_callers(const struct bp_pen *pen, int32_t stack)
{
    struct bp_walk walk = bp_walk_callers(pen->profile, stack);
    return next_caller(pen, &walk) != NULL;
}

void bp_put_callers(const struct bp_pen *pen, int indent, int32_t stack, size_t limit)
{
    const struct bp_place *own = bp_stack_place(pen->profile, stack), *place;
    struct bp_walk walk = bp_walk_stack(pen->profile, stack);
    while ((place = bp_walk_next(&walk)) != own) {
        if (pen->full_stacks)
            put_caller(pen, indent, " via", place, 1);
    }
    place = next_caller(pen, &walk);
    for (size_t shown = 0; place && (pen->full_stacks || shown < limit); shown++) {
        const struct bp_place *first = place;
        size_t repeats = 0;
        for (; place && place->id == first->id; repeats++)
            place = next_caller(pen, &walk);
        put_caller(pen, indent, "from", first, repeats);
    }
    size_t hidden = 0;
    for (; place; hidden++)
        place = next_caller(pen, &walk);
    bp_put_omitted(pen, indent, hidden, 0, "more caller");
}

void bp_put_trail(const struct bp_pen *pen, int indent, const struct bp_hops *trail, size_t limit)
{
    for (size_t hop = 0; hop < bp_hop_count(trail); hop++) {
        const struct bp_place *place = bp_stack_place(pen->profile, trail->stacks[hop]);
        if (place->system && !pen->full_stacks)
            continue;
        put_caller(pen, indent, "queued from", place, 1);
        bp_put_callers(pen, indent, trail->stacks[hop], limit);
    }
}
