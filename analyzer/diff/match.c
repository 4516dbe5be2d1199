#include "analyzer/diff/match.h"

#include "analyzer/base/text.h"
#include "analyzer/diff/pairing.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>

enum trait { BUILD = 1, FUNCTION = 2, SOURCE = 4, CAPTURES = 8, LINE = 16, SHAPE = 32 };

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

const struct bp_place *bp_spot_anchor(const struct bp_analysis *analysis,
                                      const struct bp_hot_spot *spot)
{
    if (analysis->options.grouping != BP_GROUP_BY_LITERAL)
        return spot->place;
    return bp_literal_place(analysis->profile, spot->literal);
}

static bool has_lost_its_symbols(const struct bp_profile *profile)
{
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct bp_module *module = &profile->modules[i];
        if (!module->system &&
            (module->symbols == BP_SYMBOLS_REBUILT || module->symbols == BP_SYMBOLS_MISSING))
            return true;
    }
    return false;
}

/* A raw profile whose binary was rebuilt or removed has no names, only the shapes of its blocks. */
static bool must_match_by_shape(const struct bp_analysis *old, const struct bp_analysis *new)
{
    return has_lost_its_symbols(old->profile) || has_lost_its_symbols(new->profile);
}

static char *literal_shape(const struct bp_profile *profile, int32_t index)
{
    if (index == BP_NONE)
        return g_strdup("");
    const struct bp_literal *literal = &profile->literals[index];
    return g_strdup_printf("%" PRId64 " %s", literal->size,
                           literal->signature ? literal->signature : "");
}

static bool has_traits(const struct bp_module *module, const struct bp_place *place,
                       unsigned traits)
{
    if (traits & BUILD)
        return module && module->build_id[0];
    return (place->source || !(traits & SOURCE)) && (place->function || traits & CAPTURES);
}

static void describe_captures(GString *key, const struct bp_literal *literal, unsigned traits)
{
    g_string_append_printf(key, "\n%s\n%s",
                           traits & FUNCTION && literal->owner ? literal->owner : "",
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
    if (!place || traits & SHAPE)
        return literal_shape(profile, literal);
    const struct bp_module *module = bp_place_module(profile, place);
    if (!has_traits(module, place, traits))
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
        describe_captures(key, &profile->literals[literal], traits);
    return g_string_free(key, FALSE);
}

static struct bp_pairing_key spot_key(const void *owner, size_t item, unsigned traits)
{
    const struct bp_analysis *analysis = owner;
    const struct bp_hot_spot *spot = &analysis->hot_spots.items[item];
    const struct bp_place *place = bp_spot_anchor(analysis, spot);
    struct bp_pairing_key key = {make_key(analysis->profile, place, spot->literal, traits), 0};
    if (place && place->line && !(traits & SHAPE))
        key.position = (uint64_t)place->line;
    else if (place)
        key.position = analysis->profile->frames[place->frame].address;
    return key;
}

int32_t *bp_match_hot_spots(const struct bp_analysis *old, const struct bp_analysis *new)
{
    struct bp_pairing_side before = bp_pairing_side(old, old->hot_spots.count);
    struct bp_pairing_side after = bp_pairing_side(new, new->hot_spots.count);
    for (size_t pass = 0; pass < G_N_ELEMENTS(passes); pass++)
        bp_pair_up(&before, &after, spot_key, passes[pass]);
    if (must_match_by_shape(old, new))
        bp_pair_up(&before, &after, spot_key, SHAPE);
    g_free(before.partners);
    return after.partners;
}

static struct bp_pairing_key finding_key(const void *owner, size_t item, unsigned traits)
{
    const struct bp_analysis *analysis = owner;
    const struct bp_finding *finding = &analysis->findings.items[item];
    if (!(traits & SHAPE))
        return (struct bp_pairing_key){g_strdup(finding->identity), item};
    g_autofree char *shape = literal_shape(analysis->profile, finding->literal);
    return (struct bp_pairing_key){g_strdup_printf("%d %s", finding->kind, shape), item};
}

int32_t *bp_match_findings(const struct bp_analysis *old, const struct bp_analysis *new)
{
    struct bp_pairing_side before = bp_pairing_side(old, old->findings.count);
    struct bp_pairing_side after = bp_pairing_side(new, new->findings.count);
    bp_pair_up(&before, &after, finding_key, 0);
    if (must_match_by_shape(old, new))
        bp_pair_up(&before, &after, finding_key, SHAPE);
    g_free(before.partners);
    return after.partners;
}
