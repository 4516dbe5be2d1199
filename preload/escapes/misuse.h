/* preload/escapes/misuse.h: records a misuse once for each stack, and counts its repeats. */
#pragma once
#include "preload/escapes/throttle.h"

/* Call exclusively. Fills in the stack. Returns the record, or NULL if there is no room. */
struct bp_misuse_record *bp_misuse_add(struct bp_misuse_record *misuse,
                                       const struct bp_position *where);

/* Call exclusively. Blames this thread's latest misuse, if its call is still under way. */
void bp_misuse_blame_crash(const struct bp_position *crash);

/* Lets bp_misuse_repeats count this stack and `key` without the lock. */
void bp_misuse_memorize(struct bp_context *context, struct bp_call call, uint64_t key,
                        struct bp_misuse_record *record);
bool bp_misuse_repeats(struct bp_context *context, struct bp_call call, uint64_t key);
