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
    const struct bp_place *place = bp_walk_next(&walk);
    while (place && bp_walk_is_beneath_user(&walk, place))
        place = bp_walk_next(&walk);
    return place != NULL;
}

const struct bp_place *bp_charged_place(const struct bp_profile *profile,
                                        const struct bp_site *site)
{
    const struct bp_site *root = &profile->sites[site->root];
    const struct bp_place *own = bp_stack_place(profile, root->stack);
    const struct bp_literal *literal =
        bp_literal_place(profile, root->literal) ? &profile->literals[root->literal] : NULL;
    if (!own || !literal || profile->charges_wrappers ||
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
    a->charges_wrappers = b->charges_wrappers = lacks_names(a) != lacks_names(b);
}
