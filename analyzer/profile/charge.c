#include "analyzer/profile/charge.h"

#include "analyzer/profile/place.h"

/* A literal inside a block has the same owner as that block, so only its builder tells. */
static bool wrote(const struct bp_profile *profile, const struct bp_place *place,
                  const struct bp_literal *literal)
{
    return place->name == literal->owner || place->name == literal->place->name ||
           (literal->builder != BP_NONE &&
            place->name == profile->frames[literal->builder].places->name);
}

/* NULL if nothing is known of it. A place on the stack is preferred, as it names the function. */
static const struct bp_place *writers_place(const struct bp_profile *profile, int32_t stack,
                                            const struct bp_literal *literal)
{
    const struct bp_place *written = literal->place, *first = NULL;
    bool has_line = written->line && !written->system;
    struct bp_walk walk = bp_walk_stack(profile, stack);
    for (const struct bp_place *place; (place = bp_walk_next(&walk));) {
        if (place->system || !wrote(profile, place, literal))
            continue;
        if (!has_line || (place->file == written->file && place->line == written->line))
            return place;
        first = first ? first : place;
    }
    bool copied_it_too = first && first->line && first == bp_stack_place(profile, stack);
    return has_line && !copied_it_too ? written : first;
}

static bool is_users(const struct bp_profile *profile, int32_t stack)
{
    struct bp_walk walk = bp_walk_stack(profile, stack);
    return bp_walk_next_users(&walk);
}

static const struct bp_place *place_to_charge(const struct bp_profile *profile,
                                              const struct bp_site *root, bool charges_wrappers)
{
    const struct bp_place *own = bp_stack_place(profile, root->stack);
    const struct bp_literal *literal =
        bp_literal_place(profile, root->literal) ? &profile->literals[root->literal] : NULL;
    if (!own || !literal || charges_wrappers ||
        (root->kind != BP_SITE_COPY && root->kind != BP_SITE_GLOBAL_COPY))
        return own;
    const struct bp_place *writer =
        literal->owner ? writers_place(profile, root->stack, literal) : NULL;
    if (writer || is_users(profile, root->stack))
        return writer ? writer : own;
    for (size_t hop = 0; hop < bp_hop_count(&root->queued_from); hop++) {
        if (is_users(profile, root->queued_from.stacks[hop]))
            return bp_stack_place(profile, root->queued_from.stacks[hop]);
    }
    return literal->place;
}

static void charge_sites(struct bp_profile *profile, bool charges_wrappers)
{
    for (size_t i = 0; i < profile->site_count; i++) {
        struct bp_site *site = &profile->sites[i];
        site->charged = site->parent == BP_NONE ? place_to_charge(profile, site, charges_wrappers)
                                                : profile->sites[site->root].charged;
    }
}

void bp_charge_sites(struct bp_profile *profile)
{
    charge_sites(profile, false);
}

static bool lacks_names(const struct bp_profile *profile)
{
    for (size_t i = 0; i < profile->literal_count; i++) {
        const struct bp_literal *literal = &profile->literals[i];
        if (literal->place && !literal->place->system && !literal->place->function)
            return true;
    }
    return false;
}

void bp_charge_alike(struct bp_profile *a, struct bp_profile *b)
{
    if (lacks_names(a) != lacks_names(b)) {
        charge_sites(a, true);
        charge_sites(b, true);
    }
}
