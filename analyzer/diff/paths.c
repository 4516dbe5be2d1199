#include "analyzer/diff/paths.h"

#include "analyzer/base/array.h"
#include "analyzer/base/index_map.h"

static void add_side(struct bp_diff *diff, GHashTable *known, const struct bp_analysis *side)
{
    for (size_t i = 0; i < side->reachable.count; i++) {
        const struct bp_finding *group = &side->reachable.items[i];
        for (const struct bp_path *path = group->paths; path < group->paths + group->path_count;
             path++) {
            size_t index = (size_t)bp_text_map_intern(known, path->pattern, diff->path_count);
            if (index == diff->path_count)
                BP_APPEND(diff->paths, diff->path_count)->pattern = path->pattern;
            struct bp_path_amount *amount =
                side == diff->old ? &diff->paths[index].old : &diff->paths[index].new;
            amount->count += path->count;
            amount->retained_bytes += path->retained_bytes;
        }
    }
}

static int most_grown_first(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_path_change *a = left, *b = right;
    return BP_COMPARE(b->new.retained_bytes - b->old.retained_bytes,
                      a->new.retained_bytes - a->old.retained_bytes);
}

void bp_compare_paths(struct bp_diff *diff)
{
    if (!diff->knows_old_leaks || !diff->knows_new_leaks || diff->old == diff->new)
        return;
    g_autoptr(GHashTable) known = bp_text_map_new();
    add_side(diff, known, diff->old);
    add_side(diff, known, diff->new);
    size_t count = diff->path_count;
    diff->path_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (memcmp(&diff->paths[i].old, &diff->paths[i].new, sizeof diff->paths[i].old) != 0)
            diff->paths[diff->path_count++] = diff->paths[i];
    }
    BP_SORT(diff->paths, diff->path_count, most_grown_first, NULL);
}
