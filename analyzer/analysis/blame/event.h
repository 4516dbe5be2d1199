/* analyzer/analysis/blame/event.h: one line of a ledger, with what is known of who caused it. */
#pragma once
#include "analyzer/analysis/blame/statement.h"
#include "analyzer/profile/profile.h"

enum bp_actor {
    BP_ACTOR_PROGRAM,
    BP_ACTOR_LIBRARY, /* libdispatch and the like, for a reference of its own */
    BP_ACTOR_HOLDER,  /* the copy or dispose helper of a block that captured this one */
};

enum bp_guilt { BP_INNOCENT, BP_SUSPECTED, BP_CERTAIN };

struct bp_event {
    enum bp_site_kind kind;
    int32_t stack;
    int64_t change; /* in the number of references */
    enum bp_actor actor;
    const struct bp_place *place, *caller; /* each may be NULL; `caller` is the user's code */
    struct bp_statement statement;
    /* Set by bp_find_suspects(): */
    const struct bp_place *client; /* `caller`, where the mistake may as well lie there */
    int64_t unpaired;              /* how many of its references nothing accounts for */
    enum bp_guilt guilt;
};

struct bp_event bp_describe_event(const struct bp_profile *profile, enum bp_site_kind kind,
                                  int32_t stack, int64_t count, bool by_holder);

/* False without source, and where a tail call or a macro put a release down to another line. */
bool bp_place_shows_release(const struct bp_place *place);

/* "Block_copy", "dispatch_async", "captured by a block" */
const char *bp_event_label(struct bp_profile *profile, const struct bp_event *event);
