#include "analyzer/html/graph.h"

#include "analyzer/analysis/measure.h"
#include "analyzer/base/index_map.h"
#include "analyzer/html/columns.h"
#include "analyzer/profile/place.h"

/* clang-format off */
#define SITE_COUNTS(X)                                                                           \
    X(copies) X(cell_moves) X(bytes) X(retains) X(global_copies) X(invocations)                  \
    X(stack_invocations) X(guarded_copies) X(freed_elsewhere) X(live_blocks)                     \
    X(live_bytes) X(leaked_blocks) X(leaked_bytes) X(at_peak_blocks) X(at_peak_bytes)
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
    static const char *const names[] = {"name",   "position", "file",    "line",
                                        "source", "system",   "inlined", NULL};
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
                             place->inlined};
            bp_columns_add_row(&table, row);
        }
    }
    return bp_columns_finish(&table);
}

static void mark_needed_stacks(struct graph *graph)
{
    const struct bp_profile *profile = graph->profile;
    int32_t *needed = graph->stack_rows - BP_NONE;
    for (size_t i = 0; i < profile->site_count; i++) {
        if (profile->sites[i].kind != BP_SITE_RELEASE)
            needed[profile->sites[i].stack] = true;
    }
    for (size_t i = profile->stack_count; i--;)
        needed[profile->stacks[i].parent] |= needed[i];
    needed[BP_NONE] = false;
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
    return bp_columns_finish(&table);
}

static json_t *spots_json(struct graph *graph, const struct bp_hot_spots *spots,
                          enum bp_grouping grouping)
{
    static const char *const names[] = {"place",       "literal",       "stack",
                                        "peak_blocks", "peak_is_bound", NULL};
    struct bp_columns table = bp_columns_new(names);
    for (size_t i = 0; i < spots->count; i++) {
        const struct bp_hot_spot *spot = &spots->items[i];
        int64_t row[] = {place_row(graph, spot->place), spot->literal,
                         stack_row(graph, spot->stack), spot->peak_blocks, !spot->peak_is_exact};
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
                         stack_row(graph, site->stack),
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
    struct graph graph = {analysis,    profile,    json_array(), text_index,
                          first_place, stack_rows, {0}};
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
