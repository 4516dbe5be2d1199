/* analyzer/profile/place.h: the places of frames and stacks, and how they are written.
 * Reading places needs a profile that has been through bp_symbolize(). */
#pragma once
#include "analyzer/profile/profile.h"

/* Gives the frame one more place, outside those it has. Only `symbol`, `function`, `file`, `line`,
 * `source` and `traits` are read from `known`, and their text is copied. */
void bp_frame_add_place(struct bp_profile *profile, int32_t frame, const struct bp_place *known);
void bp_frame_clear_places(struct bp_profile *profile, int32_t frame);

/* Walks a stack from the innermost place outwards, inlined calls included:
 *     struct bp_walk walk = bp_walk_stack(profile, stack);
 *     for (const struct bp_place *place; (place = bp_walk_next(&walk));) ... */
struct bp_walk {
    const struct bp_profile *profile;
    int32_t stack;
    size_t next, given;
};
struct bp_walk bp_walk_stack(const struct bp_profile *profile, int32_t stack);
const struct bp_place *bp_walk_next(struct bp_walk *walk);
/* Passes over system code and the program's entry point. */
const struct bp_place *bp_walk_next_users(struct bp_walk *walk);

/* A walk that starts after bp_stack_place(). */
struct bp_walk bp_walk_callers(const struct bp_profile *profile, int32_t stack);

/* The innermost place in the user's own code, or else the innermost of all. NULL for BP_NONE. */
const struct bp_place *bp_stack_place(const struct bp_profile *profile, int32_t stack);
const struct bp_place *bp_site_place(const struct bp_profile *profile, int32_t site);
const struct bp_place *bp_literal_place(const struct bp_profile *profile, int32_t literal);

/* Never NULL: BP_NONE is "unknown block". */
const char *bp_literal_name(const struct bp_profile *profile, int32_t literal);

/* The system function that the user's place called, such as dispatch_async; or NULL. */
const struct bp_place *bp_stack_callee(const struct bp_profile *profile, int32_t stack);

/* NULL for an address in no module. */
const struct bp_module *bp_place_module(const struct bp_profile *profile,
                                        const struct bp_place *place);

/* Orders that do not depend on the order of recording. NULL and BP_NONE come last. */
int bp_place_compare(const struct bp_place *a, const struct bp_place *b);
int bp_literal_compare(const struct bp_profile *profile, int32_t a, int32_t b);
int bp_stack_compare(const struct bp_profile *profile, int32_t a, int32_t b);

/* What a label has before its position, and after "in". */
const char *bp_place_lead_in(const struct bp_place *place);
const char *bp_place_function(const struct bp_place *place);

/* Free these with g_free(). `place` may be NULL. */
char *bp_place_position(const struct bp_profile *profile,
                        const struct bp_place *place); /* server.c:41, or app+0x11c9 */
char *bp_place_label(const struct bp_profile *profile,
                     const struct bp_place *place); /* server.c:41, in handle_request */

/* Whether code at that place, which may be NULL, is to be spoken of as Swift. */
bool bp_place_is_swift(const struct bp_profile *profile, const struct bp_place *place);
/* By its file, or by being in a method. */
bool bp_place_is_objc(const struct bp_place *place);
