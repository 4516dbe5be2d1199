#include "analyzer/html/graph.h"

#include "analyzer/analysis/measure.h"
#include "analyzer/base/index_map.h"
#include "analyzer/html/columns.h"
#include "analyzer/profile/place.h"

/* clang-format off */
#define SITE_COUNTS(X)                                                                           \
    X(copies) X(cell_moves) X(bytes) X(retains) X(global_copies) X(invocations)                  \
    X(stack_invocations) X(guarded_copies) X(freed_elsewhere) X(live_blocks)                     \
    X(live_bytes) X(leaked_blocks) X(leaked_bytes) X(at_peak_blocks) X(at_peak_bytes)             \
    X(wait_us) X(run_us)
/* clang-format on */
#define NAME(member) #member,
#define VALUE(member) counts.member,

enum { GROUPINGS = BP_GROUP_BY_LITERAL + 1 };

struct graph {
    const struct bp_analysis *analysis;
    const struct bp_profile *profile;
    json_t *texts;
    GHashTable *text_index;
    int64_t *first_place; /* of each frame */
    int32_t *stack_rows;  /* from BP_NONE up; 0 for a stack that is left out, else 1 + row */
    int64_t queued_place; /* the row of the place between two hops */
    int32_t *site_stacks; /* the row of each site's stack, continued by its trail */
    int32_t *spot_rows[GROUPINGS]; /* for each site: 1 + row, or 0 */
};

static int64_t text_row(struct graph *graph, const char *text)
{
    if (!text)
        return BP_NONE;
    size_t next = json_array_size(graph->texts);
    int32_t row = bp_text_map_intern(graph->text_index, text, next);
    if ((size_t)row == next)
        json_array_append_new(graph->texts, json_string(text));
    return row;
}

static int64_t stack_row(const struct graph *graph, int32_t stack)
{
    return graph->stack_rows[stack - BP_NONE] - 1;
}

static int64_t place_row(const struct graph *graph, const struct bp_place *place)
{
    if (!place)
        return BP_NONE;
    return graph->first_place[place->frame] + (place - graph->profile->frames[place->frame].places);
}

/* A frame is a run of places, of which all but the last are inlined. */
static json_t *places_json(struct graph *graph)
{
    static const char *const names[] = {"name",   "position", "file",           "line", "source",
                                        "system", "inlined",  "line_is_blocks", NULL};
    struct bp_columns table = bp_columns_new(names);
    for (size_t i = 0; i < graph->profile->frame_count; i++) {
        const struct bp_frame *frame = &graph->profile->frames[i];
        graph->first_place[i] = (int64_t)table.rows;
        for (size_t depth = 0; depth < frame->place_count; depth++) {
            const struct bp_place *place = &frame->places[depth];
            g_autofree char *position = bp_place_position(graph->profile, place);
            int64_t row[] = {text_row(graph, place->name),
                             text_row(graph, position),
                             text_row(graph, place->file),
                             place->line,
                             text_row(graph, place->source),
                             place->system,
                             place->inlined,
                             place->line_is_blocks};
            bp_columns_add_row(&table, row);
        }
    }
    int64_t queued = text_row(graph, BP_QUEUED_FRAME);
    graph->queued_place = (int64_t)table.rows;
    bp_columns_add_row(&table,
                       (int64_t[]){queued, queued, BP_NONE, 0, BP_NONE, false, false, false});
    return bp_columns_finish(&table);
}

static void mark_needed_stacks(struct graph *graph)
{
    const struct bp_profile *profile = graph->profile;
    int32_t *needed = graph->stack_rows - BP_NONE;
    for (size_t i = 0; i < profile->site_count; i++) {
        const struct bp_site *site = &profile->sites[i];
        size_t hops = bp_hop_count(&site->queued_from);
        if (site->kind != BP_SITE_RELEASE)
            needed[hops ? site->queued_from.stacks[hops - 1] : site->stack] = true;
    }
    for (size_t i = profile->stack_count; i--;)
        needed[profile->stacks[i].parent] |= needed[i];
    needed[BP_NONE] = false;
}

/* The rows that continue other stacks, by their parent and place. */
struct continuations {
    struct bp_columns *table;
    GHashTable *rows;
};

static int32_t continue_with_place(struct continuations *known, int32_t parent, int64_t place)
{
    size_t next = known->table->rows;
    int32_t row = bp_index_map_intern(known->rows, bp_pair(parent, (int32_t)place), next);
    if ((size_t)row == next)
        bp_columns_add_row(known->table, (int64_t[]){row - parent, place});
    return row;
}

static int32_t continue_with_stack(const struct graph *graph, struct continuations *known,
                                   int32_t row, int32_t stack)
{
    if (stack == BP_NONE)
        return continue_with_place(known, row, graph->queued_place);
    const struct bp_stack *last = &graph->profile->stacks[stack];
    return continue_with_place(known, continue_with_stack(graph, known, row, last->parent),
                               graph->first_place[last->frame]);
}

static void continue_stacks(struct graph *graph, struct bp_columns *table)
{
    g_autoptr(GHashTable) rows = bp_index_map_new();
    struct continuations known = {table, rows};
    for (size_t i = 0; i < graph->profile->site_count; i++) {
        const struct bp_site *site = &graph->profile->sites[i];
        size_t hop = site->kind == BP_SITE_RELEASE ? 0 : bp_hop_count(&site->queued_from);
        int32_t row =
            (int32_t)stack_row(graph, hop ? site->queued_from.stacks[hop - 1] : site->stack);
        while (hop--)
            row = continue_with_stack(graph, &known, row,
                                      hop ? site->queued_from.stacks[hop - 1] : site->stack);
        graph->site_stacks[i] = row;
    }
}

/* A stack's parent is `up` rows before it, which is mostly a small number. */
static json_t *stacks_json(struct graph *graph)
{
    static const char *const names[] = {"up", "place", NULL};
    struct bp_columns table = bp_columns_new(names);
    mark_needed_stacks(graph);
    for (int32_t i = 0; i < (int32_t)graph->profile->stack_count; i++) {
        const struct bp_stack *stack = &graph->profile->stacks[i];
        if (stack_row(graph, i) == BP_NONE)
            continue;
        int64_t row[] = {(int64_t)table.rows - stack_row(graph, stack->parent),
                         graph->first_place[stack->frame]};
        bp_columns_add_row(&table, row);
        graph->stack_rows[i - BP_NONE] = (int32_t)table.rows;
    }
    continue_stacks(graph, &table);
    return bp_columns_finish(&table);
}

static int64_t nanoseconds(const struct bp_times *times, double microseconds)
{
    const double most = 1e18;
    return times->samples ? (int64_t)MIN(microseconds * 1e3, most) : BP_NONE;
}

static json_t *spots_json(struct graph *graph, const struct bp_hot_spots *spots,
                          enum bp_grouping grouping)
{
    static const char *const names[] = {
        "place",       "literal", "stack",      "peak_blocks", "peak_is_bound", "wait_p50_ns",
        "wait_p99_ns", "wait_us", "run_p50_ns", "run_p99_ns",  "run_us",        NULL};
    struct bp_columns table = bp_columns_new(names);
    for (size_t i = 0; i < spots->count; i++) {
        const struct bp_hot_spot *spot = &spots->items[i];
        const struct bp_times *wait = &spot->times[BP_TIME_WAIT], *run = &spot->times[BP_TIME_RUN];
        int64_t row[] = {place_row(graph, spot->place),
                         spot->literal,
                         spot->busiest ? graph->site_stacks[spot->busiest - graph->profile->sites]
                                       : BP_NONE,
                         spot->peak_blocks,
                         !spot->peak_is_exact,
                         nanoseconds(wait, wait->p50_us),
                         nanoseconds(wait, wait->p99_us),
                         wait->total_us,
                         nanoseconds(run, run->p50_us),
                         nanoseconds(run, run->p99_us),
                         run->total_us};
        bp_columns_add_row(&table, row);
        for (size_t site = 0; site < spot->site_count; site++)
            graph->spot_rows[grouping][spot->sites[site]] = (int32_t)table.rows;
    }
    return bp_columns_finish(&table);
}

static json_t *grouping_json(struct graph *graph, enum bp_grouping grouping)
{
    const struct bp_analysis *analysis = graph->analysis;
    if (grouping == analysis->options.grouping)
        return spots_json(graph, &analysis->hot_spots, grouping);
    if (grouping == BP_GROUP_BY_LITERAL)
        return spots_json(graph, &analysis->literals, grouping);
    struct bp_hot_spots spots = bp_find_hot_spots(graph->profile, analysis->leaked_by_site,
                                                  grouping, analysis->options.ranking);
    json_t *table = spots_json(graph, &spots, grouping);
    bp_hot_spots_clear(&spots);
    return table;
}

static json_t *sites_json(const struct graph *graph)
{
    static const char *const names[] = {"process",  "stack",      "literal",
                                        "size",     "nested",     "by_site",
                                        "by_stack", "by_literal", SITE_COUNTS(NAME) NULL};
    struct bp_columns table = bp_columns_new(names);
    for (size_t i = 0; i < graph->profile->site_count; i++) {
        const struct bp_site *site = &graph->profile->sites[i];
        if (site->kind == BP_SITE_RELEASE)
            continue;
        struct bp_counts counts = bp_site_counts(graph->analysis, i);
        int64_t row[] = {site->process,
                         graph->site_stacks[i],
                         site->literal,
                         site->size,
                         site->parent != BP_NONE,
                         graph->spot_rows[BP_GROUP_BY_SITE][i] - 1,
                         graph->spot_rows[BP_GROUP_BY_STACK][i] - 1,
                         graph->spot_rows[BP_GROUP_BY_LITERAL][i] - 1,
                         SITE_COUNTS(VALUE)};
        bp_columns_add_row(&table, row);
    }
    return bp_columns_finish(&table);
}

json_t *bp_graph_json(const struct bp_analysis *analysis, bool every_grouping)
{
    const struct bp_profile *profile = analysis->profile;
    g_autoptr(GHashTable) text_index = bp_text_map_new();
    g_autofree int64_t *first_place = g_new(int64_t, profile->frame_count);
    g_autofree int32_t *stack_rows = g_new0(int32_t, profile->stack_count + 1);
    g_autofree int32_t *spot_rows = g_new0(int32_t, GROUPINGS * profile->site_count + 1);
    g_autofree int32_t *site_stacks = g_new(int32_t, profile->site_count);
    struct graph graph = {.analysis = analysis,
                          .profile = profile,
                          .texts = json_array(),
                          .text_index = text_index,
                          .first_place = first_place,
                          .stack_rows = stack_rows,
                          .site_stacks = site_stacks};
    json_t *places = places_json(&graph), *stacks = stacks_json(&graph), *spots = json_object();
    for (size_t grouping = 0; grouping < GROUPINGS; grouping++) {
        graph.spot_rows[grouping] = spot_rows + grouping * profile->site_count;
        if (every_grouping || grouping == analysis->options.grouping)
            json_object_set_new(spots, bp_grouping_names[grouping],
                                grouping_json(&graph, grouping));
    }
    return json_pack("{so so so so so}", "texts", graph.texts, "places", places, "stacks", stacks,
                     "spots", spots, "sites", sites_json(&graph));
}
