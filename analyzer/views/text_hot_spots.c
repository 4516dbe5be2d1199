#include "analyzer/views/text_hot_spots.h"

#include "analyzer/analysis/cell_name.h"
#include "analyzer/base/array.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"

enum { DETAIL = 5, PARTS = 4, CALLERS = 3, CAPTURES = 12 };

G_GNUC_PRINTF(2, 3) static void add_fact(GString *facts, const char *format, ...)
{
    if (facts->len)
        g_string_append(facts, ", ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(facts, format, arguments);
    va_end(arguments);
}

static void add_count(GString *facts, int64_t count, const char *noun)
{
    if (count)
        add_fact(facts, "%s", bp_counted(count, noun).text);
}

static void add_state(GString *facts, int64_t count, const char *state)
{
    if (count)
        add_fact(facts, "%s %s", bp_number(count).text, state);
}

static void put_times(const struct bp_pen *pen, const struct bp_hot_spot *spot)
{
    for (enum bp_time_kind kind = 0; kind < BP_TIME_KIND_COUNT; kind++) {
        const struct bp_times *times = &spot->times[kind];
        if (!times->samples)
            continue;
        bp_put(pen, BP_PLAIN, "%*s%-4s median %s, 99%% %s, total %s", DETAIL, "",
               bp_time_kind_names[kind], bp_elapsed(times->p50_us).text,
               bp_elapsed(times->p99_us).text, bp_elapsed(times->unrounded_total_us).text);
        if (times->is_estimate)
            bp_put(pen, BP_DIM, " (from %s)", bp_counted(times->samples, "sample").text);
        bp_put(pen, BP_PLAIN, "\n");
    }
}

static void put_facts(const struct bp_pen *pen, const struct bp_hot_spot *spot)
{
    const struct bp_counts *counts = &spot->counts;
    g_autoptr(GString) facts = g_string_new(NULL);
    if (counts->copies)
        add_fact(facts, "peak %s%s live", spot->peak_is_exact ? "" : "at least ",
                 bp_number(spot->peak_blocks).text);
    /* Swift may run a closure without going through its block. */
    bool has_calls = counts->guarded_copies &&
                     (counts->invocations || !bp_place_is_swift(pen->profile, spot->place));
    if (has_calls && !counts->invocations)
        add_fact(facts, "never invoked");
    else if (has_calls && counts->invocations % counts->guarded_copies == 0)
        add_fact(facts, "%s per copy",
                 bp_counted(counts->invocations / counts->guarded_copies, "call").text);
    else if (has_calls)
        add_fact(facts, "%.2f calls per copy",
                 (double)counts->invocations / (double)counts->guarded_copies);
    add_count(facts, counts->stack_invocations, "uncopied call");
    add_count(facts, counts->retains, "extra reference");
    add_count(facts, counts->global_copies, "no-op copy");
    add_state(facts, counts->freed_elsewhere, "released on another thread");
    add_state(facts, counts->leaked_blocks, "leaked");
    add_state(facts, counts->live_blocks - counts->leaked_blocks, "alive at the end");
    if (spot->stack_count > 1)
        add_count(facts, spot->stack_count, "stack");
    if (facts->len)
        bp_put_paragraph(pen, DETAIL, BP_PLAIN, "", facts->str);
    put_times(pen, spot);
}

/* Starts a row: its rank, copies, bytes, and share of whichever it is ranked by. */
static void put_figures(const struct bp_pen *pen, const struct bp_analysis *analysis, size_t rank,
                        const struct bp_counts *counts)
{
    int64_t part = bp_weight(counts, analysis->options.ranking);
    int64_t whole = bp_weight(&analysis->totals, analysis->options.ranking);
    bp_put(pen, BP_DIM, "\n%3zu. ", rank);
    if (analysis->options.ranking == BP_RANK_BY_CALLS)
        bp_put(pen, BP_BOLD, "%s, ", bp_counted(part, "call").text);
    else if (analysis->options.ranking >= BP_RANK_BY_WAIT && part)
        bp_put(pen, BP_BOLD, "%s %s, ", bp_elapsed((double)part).text,
               analysis->options.ranking == BP_RANK_BY_WAIT ? "waiting" : "running");
    if (counts->bytes)
        bp_put(pen, BP_BOLD, "%s, %s", bp_counted(counts->copies, "copy").text,
               bp_bytes(counts->bytes).text);
    else
        bp_put(pen, BP_BOLD, "no copies");
    if (part && part <= whole)
        bp_put(pen, BP_DIM, " (%.1f%%)", 100.0 * (double)part / (double)whole);
    bp_put(pen, BP_PLAIN, "  ");
}

static void put_parts(const struct bp_pen *pen, const struct bp_hot_spot *spot)
{
    size_t shown = bp_details_shown(pen, spot->part_count, PARTS);
    for (size_t i = 0; i < shown; i++) {
        const struct bp_spot_part *part = &spot->parts[i];
        g_autofree char *cell = part->cell ? bp_cell_name(pen->profile, part->site) : NULL;
        bp_put(pen, BP_PLAIN, "%*s%s x %s  %s%s%s\n", DETAIL, "", bp_number(part->count).text,
               bp_bytes(part->size).text, part->nested && !part->cell ? "nested " : "",
               cell ? cell : bp_literal_name(pen->profile, part->literal),
               cell ? " moved to the heap" : "");
    }
    bp_put_omitted(pen, DETAIL, spot->part_count, shown, "more kind");
}

static void put_hot_spot(const struct bp_pen *pen, const struct bp_analysis *analysis, size_t index)
{
    const struct bp_hot_spot *spot = &analysis->hot_spots.items[index];
    const struct bp_place *wrapper = bp_spot_wrapper(pen->profile, spot);
    const struct bp_place *callee = wrapper ? wrapper : bp_stack_callee(pen->profile, spot->stack);
    bool by_stack = analysis->options.grouping == BP_GROUP_BY_STACK;
    put_figures(pen, analysis, index + 1, &spot->counts);
    bp_put_place(pen, spot->place);
    if (callee && callee->function)
        bp_put(pen, BP_PLAIN, ", through %s", callee->name);
    bp_put(pen, BP_PLAIN, "\n");
    bp_put_source(pen, DETAIL, spot->place);
    put_parts(pen, spot);
    put_facts(pen, spot);
    if (spot->stack_count > 1 && bp_has_callers(pen, spot->stack))
        bp_put(pen, BP_DIM, "%*sthe busiest stack:\n", DETAIL, "");
    if (wrapper) {
        bp_put(pen, BP_DIM, "%*scopied at ", DETAIL, "");
        bp_put_place(pen, wrapper);
        bp_put(pen, BP_PLAIN, "\n");
    }
    bp_put_callers(pen, DETAIL, spot->stack, by_stack ? 4 * CALLERS : CALLERS);
    bp_put_trail(pen, DETAIL, bp_spot_trail(spot), by_stack ? CALLERS : 1);
}

static void put_list_heading(const struct bp_pen *pen, const struct bp_analysis *analysis,
                             const char *title, size_t rows, size_t count, const char *noun)
{
    g_autofree char *top = rows < count ? g_strdup_printf("top %zu of ", rows) : g_strdup("");
    g_autofree char *remark =
        g_strdup_printf("%s%s, by %s", top, bp_counted((int64_t)count, noun).text,
                        bp_ranking_names[analysis->options.ranking]);
    bp_put_heading(pen, title, remark);
}

void bp_put_hot_spots(const struct bp_pen *pen, const struct bp_analysis *analysis, size_t rows)
{
    if (!rows)
        return;
    put_list_heading(pen, analysis, "Hot spots", rows, analysis->hot_spots.count,
                     analysis->options.grouping == BP_GROUP_BY_STACK ? "stack" : "call site");
    for (size_t i = 0; i < rows; i++)
        put_hot_spot(pen, analysis, i);
}

static void put_capture(const struct bp_pen *pen, const struct bp_literal *literal,
                        const struct bp_capture *capture, int name_width)
{
    bool dominates = 2 * capture->size > literal->size;
    bp_put(pen, dominates ? BP_YELLOW : BP_PLAIN, "%*s%9s  %-*s", DETAIL, "",
           bp_bytes(capture->size).text, name_width, capture->name);
    bp_put(pen, BP_PLAIN, "  %s%s", capture->kind == BP_CAPTURE_CELL ? "__block " : "",
           capture->type);
    if (capture->bulk_name)
        bp_put(pen, BP_YELLOW, "  <- %s of it is %s (%s)", bp_bytes(capture->bulk_size).text,
               capture->bulk_name, capture->bulk_type);
    bp_put(pen, BP_PLAIN, "\n");
}

static int largest_first(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_capture *a = left, *b = right;
    return BP_COMPARE(b->size, a->size);
}

static void put_layout(const struct bp_pen *pen, const struct bp_literal *literal)
{
    size_t count = literal->capture_count, shown = bp_details_shown(pen, count, CAPTURES);
    bp_put(pen, BP_PLAIN, "%*s%s%s%s each", DETAIL, "", literal->type ? literal->type : "",
           literal->type ? ", " : "", bp_bytes(literal->size).text);
    bp_put(pen, BP_PLAIN, "%s\n",
           count                                    ? ", captures:"
           : literal->size <= BP_BLOCK_HEADER_BYTES ? ", no captures"
                                                    : "");
    g_autofree struct bp_capture *captures = g_memdup2(literal->captures, count * sizeof *captures);
    BP_SORT(captures, count, largest_first, NULL);
    int name_width = 0;
    for (size_t i = 0; i < shown; i++)
        name_width = MAX(name_width, (int)strlen(captures[i].name));
    for (size_t i = 0; i < shown; i++)
        put_capture(pen, literal, &captures[i], name_width);
    bp_put_omitted(pen, DETAIL, count, shown, "more capture");
}

void bp_put_literals(const struct bp_pen *pen, const struct bp_analysis *analysis, size_t rows)
{
    if (!rows)
        return;
    put_list_heading(pen, analysis, "Blocks", rows, analysis->literals.count, "literal");
    for (size_t i = 0; i < rows; i++) {
        const struct bp_hot_spot *spot = &analysis->literals.items[i];
        put_figures(pen, analysis, i + 1, &spot->counts);
        bp_put(pen, BP_PLAIN, "%s\n", bp_literal_name(pen->profile, spot->literal));
        bp_put_source(pen, DETAIL, bp_literal_place(pen->profile, spot->literal));
        if (spot->literal != BP_NONE)
            put_layout(pen, &pen->profile->literals[spot->literal]);
        put_facts(pen, spot);
    }
}
