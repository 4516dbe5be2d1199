/* analyzer/analysis/blame/event.h: one line of a ledger, with what is known of who caused it. */
#pragma once
#include "analyzer/analysis/blame/habits.h"
#include "analyzer/analysis/blame/statement.h"

enum bp_actor {
    BP_ACTOR_PROGRAM,
    BP_ACTOR_LIBRARY, /* libdispatch and the like, for a reference of its own */
    BP_ACTOR_HOLDER,  /* the copy or dispose helper of a block that captured this one */
    BP_ACTOR_UNLISTED /* stands for the events that did not fit in the ledger */
};

/* One running call of one of the program's functions. */
struct bp_activation {
    const struct bp_place *place;
    int32_t callers; /* the stack outside its frame */
};

enum { BP_NEAR_CALLS = 5 };

struct bp_event {
    int32_t site;
    int64_t count;
    size_t order; /* of first appearance; 0 for the first copy */
    enum bp_actor actor;
    int32_t holder;                            /* the holding block's literal, or BP_NONE */
    const struct bp_habit *habit;              /* may be NULL */
    struct bp_activation calls[BP_NEAR_CALLS]; /* from the user's place outwards */
    size_t call_count;
    struct bp_statement statement;
    bool hands_over; /* the reference goes to the caller of calls[0] */
};

struct bp_event bp_describe_event(const struct bp_habits *habits, int32_t site, int64_t count,
                                  size_t order);

/* The function that made the call, even if a tail call hid it; or NULL. */
const char *bp_event_function(const struct bp_event *event);
