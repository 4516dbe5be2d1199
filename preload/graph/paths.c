#include "preload/graph/paths.h"
#include "preload/graph/objects.h"
#include "preload/graph/records.h"

enum { MOST_PATHS_TO_A_SITE = 16, LONGEST_WAY = 256, THREAD_LOCAL_REACH = 64 * 1024 };

/* The objects of one site that one root word leads to, or several that lie close together. */
struct path {
    uint32_t example;
    uint64_t count, bytes;
    bool is_sole; /* so far, nothing else points to any of them or to what leads to them */
};

struct site_paths {
    bp_ref site;
    uint32_t count;
    uint64_t kept_bytes; /* of other nodes */
    struct site_paths *next;
    struct path *paths[MOST_PATHS_TO_A_SITE];
};

struct survey {
    struct bp_graph *graph;
    const struct bp_marks *marks;
    struct bp_map by_site;
    struct site_paths *sites;
    struct bp_array steps;
};

static struct site_paths *paths_of(struct survey *survey, bp_ref site)
{
    struct site_paths *paths = bp_map_pointer(&survey->by_site, site);
    if (paths)
        return paths;
    paths = bp_arena_take(&survey->graph->memory, sizeof *paths);
    if (!paths || !bp_map_put(&survey->by_site, site, (uintptr_t)paths)) {
        survey->graph->failed = true;
        return NULL;
    }
    *paths = (struct site_paths){.site = site, .next = survey->sites};
    return survey->sites = paths;
}

static const struct bp_root *root_of(const struct survey *survey, uint32_t node)
{
    return &survey->marks->roots[survey->marks->trails[node].root];
}

/* Past the limit, a root goes with the nearest one, which is most likely of the same array. */
static struct path *path_for(struct survey *survey, struct site_paths *paths, uint32_t node)
{
    const struct bp_root *root = root_of(survey, node);
    struct path *nearest = NULL;
    uintptr_t least = UINTPTR_MAX;
    for (size_t i = 0; i < paths->count && least; i++) {
        const struct bp_root *other = root_of(survey, paths->paths[i]->example);
        uintptr_t distance = root->address > other->address ? root->address - other->address
                                                            : other->address - root->address;
        if (distance < least) {
            least = distance;
            nearest = paths->paths[i];
        }
    }
    if (!least || paths->count == MOST_PATHS_TO_A_SITE)
        return nearest;
    struct path *path = bp_arena_take(&survey->graph->memory, sizeof *path);
    survey->graph->failed |= !path;
    if (path)
        *(paths->paths[paths->count++] = path) = (struct path){.example = node, .is_sole = true};
    return path;
}

static size_t depth_of(const struct survey *survey, uint32_t node, size_t limit)
{
    size_t depth = 0;
    while (depth < limit && (node = survey->marks->trails[node].from) != BP_NO_NODE)
        depth++;
    return depth;
}

static void add_node(struct survey *survey, uint32_t index)
{
    enum { EXAMPLES_TRIED = 256 };
    const struct bp_node *node = bp_node(survey->graph, index);
    const struct bp_trail *trail = &survey->marks->trails[index];
    struct site_paths *paths = trail->keeper ? paths_of(survey, trail->keeper) : NULL;
    if (paths)
        paths->kept_bytes += node->size;
    bp_ref site = bp_node_is_object(node) ? bp_object_site(survey->graph, node) : 0;
    struct path *path =
        site && (paths = paths_of(survey, site)) ? path_for(survey, paths, index) : NULL;
    if (!path)
        return;
    path->is_sole &= !node->is_shared && trail->from == BP_NO_NODE && !path->count;
    path->bytes += trail->keeper ? 0 : node->size;
    if (path->count++ < EXAMPLES_TRIED &&
        depth_of(survey, index, LONGEST_WAY) < depth_of(survey, path->example, LONGEST_WAY))
        path->example = index;
}

static void place_on_a_stack(struct bp_graph *graph, const struct bp_image_thread *thread,
                             uintptr_t address, struct bp_step_record *step)
{
    const struct bp_registers *frames = bp_image_frames(graph->image, thread);
    for (size_t i = 0; i + 1 < thread->frame_count; i++) {
        struct bp_range frame = {frames[i].value[BP_REGISTER_SP],
                                 frames[i + 1].value[BP_REGISTER_SP]};
        if (frame.start < frame.end && bp_within(&frame, address)) {
            *step = (struct bp_step_record){
                .kind = BP_STEP_FRAME,
                .frame = bp_add_frame(graph, frames[i].value[BP_REGISTER_PC]),
                .size = frame.end - frame.start,
                .offset = address - frame.start};
            return;
        }
    }
    struct bp_range locals =
        bp_thread_locals(graph->image->machine, thread->pointer, THREAD_LOCAL_REACH);
    struct bp_range descriptor = {thread->pointer - BP_SMALLEST_PAGE,
                                  thread->pointer + BP_SMALLEST_PAGE};
    if ((bp_within(&locals, address) || bp_within(&descriptor, address)) &&
        !bp_within(&thread->stack, address) && step->kind == BP_STEP_MAPPING)
        step->kind = BP_STEP_THREAD_LOCAL;
}

static void add_root_step(struct bp_graph *graph, const struct bp_root *root)
{
    struct bp_step_record step = {.kind = (uint8_t)root->kind};
    if (root->kind == BP_STEP_MAPPING && bp_image_module(graph->image, root->address))
        step.kind = BP_STEP_GLOBAL;
    if (step.kind == BP_STEP_GLOBAL || step.kind == BP_STEP_REGISTER)
        step.frame = bp_add_frame(graph, root->address);
    BP_EACH (const struct bp_image_thread, thread, graph->image->threads)
        if (step.kind == BP_STEP_MAPPING || step.kind == BP_STEP_THREAD_LOCAL)
            place_on_a_stack(graph, thread, root->address, &step);
    step.entry = step.kind == BP_STEP_FRAME ? root->last_address - root->address : 0;
    BP_ADD_RECORD(graph, BP_RECORD_PATH_STEP, step);
}

/* Of a very long way, only the end is kept. */
static void add_way(struct survey *survey, uint32_t node)
{
    struct bp_graph *graph = survey->graph;
    const struct bp_root *root = root_of(survey, node);
    survey->steps.count = 0;
    for (uint32_t from; (from = survey->marks->trails[node].from) != BP_NO_NODE &&
                        survey->steps.count < LONGEST_WAY;
         node = from) {
        struct bp_edge edge = bp_edge_between(graph, from, node);
        BP_ARRAY_ADD(survey->steps, graph->failed,
                     (struct bp_way_step){from, bp_edge_offset(graph, &edge)});
    }
    bp_way_turn_round(&survey->steps);
    add_root_step(graph, root);
    if (node != root->node)
        BP_ADD_RECORD(graph, BP_RECORD_PATH_STEP, ((struct bp_step_record){.kind = BP_STEP_GAP}));
    bp_add_way(graph, BP_RECORD_PATH_STEP, node == root->node ? root->word : 0, &survey->steps);
}

static void record_site(struct survey *survey, const struct site_paths *paths, uint32_t verdict)
{
    struct bp_graph *graph = survey->graph;
    uint64_t reachable = 0;
    for (size_t i = 0; i < paths->count; i++)
        reachable += paths->paths[i]->count;
    struct bp_site_record *site = bp_find_record(graph, paths->site, BP_RECORD_SITE);
    if (site)
        site->reachable = reachable;
    uint64_t unshared = paths->kept_bytes;
    for (size_t i = 0; i < paths->count; i++) {
        const struct path *path = paths->paths[i];
        uint64_t share = reachable > path->count ? unshared / reachable * path->count : unshared;
        unshared -= share;
        reachable -= path->count;
        BP_ADD_RECORD(graph, BP_RECORD_HOLDING,
                      ((struct bp_leak_record){.verdict = verdict,
                                               .roots = path->count,
                                               .retained_bytes = path->bytes + share,
                                               .fate = BP_FATE_REACHABLE,
                                               .is_sole = path->is_sole}));
        BP_ADD_RECORD(graph, BP_RECORD_MEMBER,
                      ((struct bp_member_record){.site = paths->site, .count = path->count}));
        add_way(survey, path->example);
    }
}

void bp_record_paths(struct bp_graph *graph, const struct bp_marks *marks, uint32_t verdict)
{
    struct survey survey = {.graph = graph, .marks = marks};
    for (uint32_t index = 0; index < graph->nodes.count && !graph->failed; index++)
        if (bp_node(graph, index)->reach != BP_REACHED_BY_NONE)
            add_node(&survey, index);
    for (const struct site_paths *paths = survey.sites; paths && !graph->failed;
         paths = paths->next)
        record_site(&survey, paths, verdict);
    bp_map_free(&survey.by_site);
    bp_array_free(&survey.steps);
}
