#include "analyzer/symbols/literal_names.h"

#include "analyzer/profile/place.h"
#include "analyzer/profile/system_code.h"
#include "analyzer/symbols/signature.h"

static const char *find_owner(struct bp_profile *profile, const struct bp_literal *literal)
{
    if (literal->place && g_str_has_prefix(literal->place->name, BP_BLOCK_PREFIX))
        return bp_profile_text(profile, literal->place->name + strlen(BP_BLOCK_PREFIX));
    const struct bp_place *builder =
        literal->builder == BP_NONE ? NULL : profile->frames[literal->builder].places;
    return builder && builder->function ? builder->name : NULL;
}

static const char *name_closure(struct bp_profile *profile, const struct bp_place *place,
                                const char *position)
{
    if (!place->system)
        return bp_profile_format(profile, "%s at %s", place->function, position);
    return bp_is_swift_thunk(place->symbol)
               ? "closure, through a thunk"
               : bp_profile_format(profile, "%s, in a library", place->function);
}

void bp_name_literal(struct bp_profile *profile, struct bp_literal *literal)
{
    if (literal->invoke != BP_NONE) {
        const struct bp_frame *invoke = &profile->frames[literal->invoke];
        literal->place = &invoke->places[invoke->place_count - 1];
    }
    literal->owner = find_owner(profile, literal);
    g_autofree char *position = bp_place_position(profile, literal->place);
    literal->name = literal->owner
                        ? bp_profile_format(profile, "block at %s, in %s", position, literal->owner)
                        : bp_profile_format(profile, "block at %s", position);
    if (literal->place && bp_is_swift_symbol(literal->place->symbol))
        literal->name = name_closure(profile, literal->place, position);
    g_autofree char *decoded = literal->signature ? bp_signature_in_c(literal->signature) : NULL;
    literal->type =
        literal->declared_type ? literal->declared_type : bp_profile_text(profile, decoded);
}
