#include "analyzer/analysis/blame/nearness.h"

#include "analyzer/base/array.h"

/* Distances are in lines. Each oddity adds a DETOUR: a step to the caller, a release above its
 * copy, unequal counts, or different fields. */
enum { DETOUR = 10, FAR = INT32_MAX, CODE_BYTES_PER_LINE = 16, MOST_PAIRS = 1 << 16 };

struct pair {
    struct bp_event *copy, *release;
    int64_t distance;
};

/* Without debug information it goes by the code, which is laid out much as it was written. */
static int64_t distance_between(const struct bp_profile *profile, const struct bp_place *copy,
                                const struct bp_place *release)
{
    if (!copy || !release || copy->file != release->file)
        return FAR;
    const struct bp_frame *from = &profile->frames[copy->frame],
                          *to = &profile->frames[release->frame];
    if (copy->file ? !copy->line || !release->line : from->module != to->module)
        return FAR;
    int64_t lines = copy->file ? (int64_t)release->line - copy->line
                               : (int64_t)(to->address - from->address) / CODE_BYTES_PER_LINE;
    return lines >= 0 ? lines : DETOUR - lines;
}

static int64_t distance_from(const struct bp_profile *profile, const struct bp_place *copy,
                             const struct bp_event *release)
{
    return MIN(distance_between(profile, copy, release->place),
               distance_between(profile, copy, release->caller) + DETOUR);
}

static bool name_different_fields(const struct bp_event *copy, const struct bp_event *release)
{
    const char *stored = strpbrk(copy->statement.variable, ".>"),
               *released = strpbrk(release->statement.variable, ".>");
    return stored && released && strcmp(stored + 1, released + 1) != 0;
}

/* A copy that is returned is as much its caller's. */
static int64_t distance_of(const struct bp_profile *profile, const struct bp_event *copy,
                           const struct bp_event *release)
{
    int64_t lines =
        MIN(distance_from(profile, copy->place, release),
            distance_from(profile, copy->caller, release) + (copy->statement.returns ? 0 : DETOUR));
    return lines + (copy->unpaired != release->unpaired ? DETOUR : 0) +
           (name_different_fields(copy, release) ? DETOUR : 0);
}

static int nearest_first(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct pair *a = left, *b = right;
    return BP_COMPARE(a->distance, b->distance);
}

void bp_pair_by_nearness(const struct bp_profile *profile, struct bp_event *events, size_t count)
{
    g_autofree struct pair *pairs = NULL;
    size_t pair_count = 0;
    for (struct bp_event *copy = events; copy < events + count && pair_count < MOST_PAIRS; copy++) {
        if (copy->change < 0 || !copy->unpaired)
            continue;
        for (struct bp_event *release = events; release < events + count; release++) {
            if (release->change < 0 && release->unpaired)
                *BP_APPEND(pairs, pair_count) =
                    (struct pair){copy, release, distance_of(profile, copy, release)};
        }
    }
    BP_SORT(pairs, pair_count, nearest_first, NULL);
    for (size_t i = 0; i < pair_count && pairs[i].distance < FAR; i++) {
        int64_t paired = MIN(pairs[i].copy->unpaired, pairs[i].release->unpaired);
        pairs[i].copy->unpaired -= paired;
        pairs[i].release->unpaired -= paired;
    }
}
