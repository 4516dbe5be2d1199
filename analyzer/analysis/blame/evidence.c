#include "analyzer/analysis/blame/evidence.h"

#include "analyzer/analysis/blame/names.h"

#include <string.h>

enum {
    /* Who acted. Helpers are generated in pairs, and libraries balance their own references. */
    SAME_HOLDER = 400,
    SAME_LIBRARY = 200,
    NOT_THE_HOLDERS = -400,
    NOT_THE_LIBRARYS = -200,
    RELEASED_BEFORE_TAKEN = -150,
    /* Where. */
    SAME_FUNCTION = 25,
    IN_ITS_BLOCK = 40,
    SAME_FILE = 12,
    /* What the source calls things. */
    SAME_FIELD = 60,
    SAME_VARIABLE = 35,
    OTHER_FIELD = -25,
    RELEASES_THE_ORIGINAL = -30,
    FAR_FROM_A_TEMPORARY = -20,
    OPPOSITE_NAMES = 30,
    SAME_SUBJECT = 18,
    /* How often. */
    SAME_COUNT = 8,
    SAME_REPEATED_COUNT = 45,
    SAME_TOTAL = 20,
    FREES_SIBLINGS = 10,
    /* For a suspect. */
    ONLY_ON_LEAKED_BLOCKS = 25,
    CLOSES_THE_CYCLE = 40,
};

/* By how many calls the release, and then the acquisition, lie below a function that was running
 * for both. The release's depth tells more: references often outlive the calls that take them. */
enum { NEAR = 4 };
static const int nearness[NEAR][NEAR] = {
    {50, 26, 17, 9},
    {30, 20, 12, 6},
    {16, 6, 3, 1},
    {8, 3, 1, 0},
};

static bool is_same_activation(const struct bp_activation *a, const struct bp_activation *b)
{
    bool unnamed = !a->place->function && !b->place->function;
    return a->callers == b->callers && (unnamed || a->place->name == b->place->name);
}

/* A hidden function is one call further off, unless it returned the reference to this line. */
static size_t hidden_calls(const struct bp_event *event)
{
    const struct bp_statement *statement = &event->statement;
    return statement->callee[0] && !statement->target.name[0] && !statement->returns;
}

static int weigh_nearness(const struct bp_event *taken, const struct bp_event *given)
{
    int points = 0;
    for (size_t i = 0; i < taken->call_count; i++) {
        for (size_t j = 0; j < given->call_count; j++) {
            size_t to_taken = i - (i && taken->hands_over) + hidden_calls(taken);
            size_t to_given = j + hidden_calls(given);
            if (to_taken < NEAR && to_given < NEAR &&
                is_same_activation(&taken->calls[i], &given->calls[j]))
                points = MAX(points, nearness[to_given][to_taken]);
        }
    }
    return points;
}

static bool is_block_in(const char *block, const char *function)
{
    static const char lead[] = "block in ";
    return g_str_has_prefix(block, lead) && strcmp(block + strlen(lead), function) == 0;
}

static int weigh_functions(const struct bp_event *taken, const struct bp_event *given)
{
    const char *taker = bp_event_function(taken), *giver = bp_event_function(given);
    if (!taker || !giver)
        return 0;
    if (strcmp(taker, giver) == 0)
        return SAME_FUNCTION;
    if (is_block_in(giver, taker))
        return IN_ITS_BLOCK;
    return OPPOSITE_NAMES * bp_names_are_opposite(taker, giver) +
           SAME_SUBJECT * bp_names_share_a_subject(taker, giver);
}

static bool is_same_variable(const struct bp_variable *a, const struct bp_variable *b)
{
    return a->name[0] && strcmp(a->name, b->name) == 0;
}

/* `near` is what weigh_nearness() gave. */
static int weigh_variables(const struct bp_statement *taken, const struct bp_variable *released,
                           int near)
{
    const struct bp_variable *target = &taken->target, *original = &taken->operand;
    bool fields = target->is_field && released->is_field;
    if (is_same_variable(target, released))
        return fields ? SAME_FIELD : SAME_VARIABLE;
    if (!target->name[0])
        return 0;
    /* Plain names are often alike in different functions, and then mean nothing. */
    if (is_same_variable(original, released) && (original->is_field || near == nearness[0][0]))
        return RELEASES_THE_ORIGINAL;
    if (original->is_field && !target->is_field && near < nearness[0][1])
        return FAR_FROM_A_TEMPORARY;
    return fields ? OTHER_FIELD : 0;
}

static int weigh_code(const struct bp_event *taken, const struct bp_event *given)
{
    if (!taken->call_count || !given->call_count)
        return 0;
    const char *file = taken->calls[0].place->file;
    int near = weigh_nearness(taken, given);
    return near + weigh_functions(taken, given) +
           weigh_variables(&taken->statement, &given->statement.operand, near) +
           SAME_FILE * (file && file == given->calls[0].place->file);
}

/* A library's release may be the program's: a callback that ends in one leaves no frame. So only
 * the acquisition's actor rules a pair out. */
static int weigh_actors(const struct bp_event *taken, const struct bp_event *given)
{
    if (taken->actor == BP_ACTOR_UNLISTED || given->actor == BP_ACTOR_UNLISTED)
        return 0;
    if (taken->actor == BP_ACTOR_HOLDER || given->actor == BP_ACTOR_HOLDER)
        return taken->actor == given->actor && taken->holder == given->holder ? SAME_HOLDER
                                                                              : NOT_THE_HOLDERS;
    if (taken->actor == BP_ACTOR_LIBRARY)
        return given->actor == BP_ACTOR_LIBRARY ? SAME_LIBRARY : NOT_THE_LIBRARYS;
    return 0;
}

static int weigh_counts(const struct bp_leak_member *member, const struct bp_event *taken,
                        const struct bp_event *given)
{
    int points = 0;
    if (taken->count == given->count)
        points += taken->count == member->count ? SAME_COUNT : SAME_REPEATED_COUNT;
    if (!taken->habit || !given->habit)
        return points;
    return points + SAME_TOTAL * (taken->habit->count == given->habit->count) +
           FREES_SIBLINGS * (taken->order == 0 && given->habit->frees);
}

int bp_weigh_pair(const struct bp_leak_member *member, const struct bp_event *acquisition,
                  const struct bp_event *release)
{
    /* The ledger keeps only first appearances, so order rules out no release that repeats. */
    bool too_early = release->order < acquisition->order && release->count <= member->count &&
                     acquisition->actor != BP_ACTOR_UNLISTED;
    return weigh_actors(acquisition, release) + weigh_code(acquisition, release) +
           weigh_counts(member, acquisition, release) + RELEASED_BEFORE_TAKEN * too_early;
}

static bool stores_in_own_cell(const struct bp_literal *literal, const struct bp_event *taken)
{
    for (size_t i = 0; i < literal->capture_count; i++) {
        const struct bp_capture *capture = &literal->captures[i];
        if (capture->kind == BP_CAPTURE_CELL &&
            !g_strcmp0(capture->name, taken->statement.target.name))
            return true;
    }
    return false;
}

/* A release that the leaked blocks skipped points at the reference it would have given back. It
 * counts for less than one that ran: it may be another way to end a reference that was ended. */
static int weigh_skipped(const struct bp_event *taken, const struct bp_event *skipped, size_t count)
{
    int points = 0;
    for (size_t i = 0; i < count; i++) {
        int by_siblings = FREES_SIBLINGS * (taken->order == 0 && skipped[i].habit->frees);
        points = MAX(points, weigh_code(taken, &skipped[i]) * 2 / 3 + by_siblings);
    }
    return points;
}

int bp_weigh_suspect(const struct bp_habits *habits, const struct bp_leak_member *member,
                     const struct bp_event *acquisition, const struct bp_event *skipped,
                     size_t skipped_count)
{
    if (acquisition->actor != BP_ACTOR_PROGRAM)
        return 0;
    int points = weigh_skipped(acquisition, skipped, skipped_count);
    const struct bp_habit *copies = bp_habit_of(habits, member->site), *habit = acquisition->habit;
    if (copies && copies->freed && habit && habit != copies && habit->count == habit->leaked_count)
        points += ONLY_ON_LEAKED_BLOCKS;
    int32_t literal = habits->profile->sites[member->site].literal;
    if (member->role == BP_ROLE_CYCLE && literal != BP_NONE &&
        stores_in_own_cell(&habits->profile->literals[literal], acquisition))
        points += CLOSES_THE_CYCLE;
    return points;
}
