#include "analyzer/diff/match.h"

#include "analyzer/base/array.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>

enum trait { BUILD = 1, FUNCTION = 2, SOURCE = 4, CAPTURES = 8, LINE = 16 };

/* The surest first. Each pass pairs only what the earlier ones left. */
static const unsigned passes[] = {
    BUILD,
    FUNCTION | SOURCE | CAPTURES,
    FUNCTION | CAPTURES,
    FUNCTION | SOURCE,
    SOURCE | CAPTURES, /* the function was renamed */
    FUNCTION | LINE,
    FUNCTION,
};

struct candidate {
    char *key;
    int64_t position;
    int32_t spot;
};

struct side {
    const struct bp_analysis *analysis;
    int32_t *partners;
    struct candidate *candidates;
    size_t count;
};

const struct bp_place *bp_spot_anchor(const struct bp_analysis *analysis,
                                      const struct bp_hot_spot *spot)
{
    if (analysis->options.grouping != BP_GROUP_BY_LITERAL)
        return spot->place;
    return bp_literal_place(analysis->profile, spot->literal);
}

static void describe_captures(GString *key, const struct bp_literal *literal)
{
    g_string_append_printf(key, "\n%s\n%s", literal->owner ? literal->owner : "",
                           literal->signature ? literal->signature : "");
    for (size_t i = 0; i < literal->capture_count; i++)
        g_string_append_printf(key, "\n%s", literal->captures[i].name);
    if (!literal->described)
        g_string_append_printf(key, "\n%" PRId64, literal->size);
}

/* Returns NULL for a spot that lacks one of the traits. No folder is part of a key. */
static char *make_key(const struct bp_profile *profile, const struct bp_place *place,
                      int32_t literal, unsigned traits)
{
    if (!place)
        return g_strdup("");
    const struct bp_module *module = bp_place_module(profile, place);
    if ((traits & BUILD && !(module && module->build_id[0])) || (traits & SOURCE && !place->source))
        return NULL;
    if (traits & BUILD)
        return g_strdup_printf("%s %" PRIx64 " %s", module->build_id,
                               profile->frames[place->frame].address, place->name);
    bool is_executable = module && profile->processes[0].executable == module - profile->modules;
    GString *key = g_string_new(place->file                ? bp_base_name(place->file)
                                : module && !is_executable ? module->name
                                                           : "");
    if (traits & FUNCTION && place->function)
        g_string_append_printf(key, "\n%s", place->name);
    if (traits & SOURCE)
        g_string_append_printf(key, "\n%s", place->source + strspn(place->source, " "));
    if (traits & LINE)
        g_string_append_printf(key, "\n%d", place->line);
    if (traits & CAPTURES && literal != BP_NONE)
        describe_captures(key, &profile->literals[literal]);
    return g_string_free(key, FALSE);
}

static int compare_candidates(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct candidate *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : BP_COMPARE(a->position, b->position);
}

static void list_candidates(struct side *side, unsigned traits)
{
    const struct bp_profile *profile = side->analysis->profile;
    const struct bp_hot_spots *spots = &side->analysis->hot_spots;
    for (size_t i = 0; i < spots->count; i++) {
        if (side->partners[i] != BP_NONE)
            continue;
        const struct bp_place *place = bp_spot_anchor(side->analysis, &spots->items[i]);
        struct candidate candidate = {make_key(profile, place, spots->items[i].literal, traits), 0,
                                      (int32_t)i};
        if (place)
            candidate.position =
                place->line ? place->line : (int64_t)profile->frames[place->frame].address;
        if (candidate.key)
            *BP_APPEND(side->candidates, side->count) = candidate;
    }
    BP_SORT(side->candidates, side->count, compare_candidates, NULL);
}

static void clear_candidates(struct side *side)
{
    while (side->count)
        g_free(side->candidates[--side->count].key);
    g_clear_pointer(&side->candidates, g_free);
}

/* Spots with equal keys are paired in the order in which they stand in the source. */
static void pair_up(struct side *old, struct side *new, unsigned traits)
{
    list_candidates(old, traits);
    list_candidates(new, traits);
    for (size_t in_old = 0, in_new = 0; in_old < old->count && in_new < new->count;) {
        const struct candidate *a = &old->candidates[in_old], *b = &new->candidates[in_new];
        int order = strcmp(a->key, b->key);
        if (order == 0) {
            old->partners[a->spot] = b->spot;
            new->partners[b->spot] = a->spot;
        }
        in_old += order <= 0;
        in_new += order >= 0;
    }
    clear_candidates(old);
    clear_candidates(new);
}

static struct side unpaired(const struct bp_analysis *analysis)
{
    struct side side = {.analysis = analysis,
                        .partners = g_new(int32_t, analysis->hot_spots.count + 1)};
    for (size_t i = 0; i < analysis->hot_spots.count; i++)
        side.partners[i] = BP_NONE;
    return side;
}

int32_t *bp_match_hot_spots(const struct bp_analysis *old, const struct bp_analysis *new)
{
    struct side before = unpaired(old), after = unpaired(new);
    for (size_t pass = 0; pass < G_N_ELEMENTS(passes); pass++)
        pair_up(&before, &after, passes[pass]);
    g_free(before.partners);
    return after.partners;
}
