#include "analyzer/analysis/blame/suspects.h"

#include "analyzer/analysis/blame/nearness.h"
#include "analyzer/base/array.h"
#include "analyzer/base/index_map.h"
#include "analyzer/profile/place.h"

struct inquiry {
    struct bp_event *first, *end;
    enum bp_sought sought;
};

/* One owner's references on each side, and how many of the other side have been paired off. */
struct account {
    int64_t sought, other, spent;
};

static bool is_sought(const struct inquiry *inquiry, const struct bp_event *event)
{
    return (event->kind == BP_SITE_RELEASE) == (inquiry->sought == BP_SEEK_RELEASE);
}

/* Names the owner whose reference an event took or gave back, or returns NULL. */
typedef char *owner_finder(const struct bp_event *event);

static char *library(const struct bp_event *event)
{
    return event->actor == BP_ACTOR_LIBRARY ? g_strdup("") : NULL;
}

/* A function's blocks share its variables. In two functions, one name is too often two things. */
static char *variable_in_function(const struct bp_event *event)
{
    if (!event->statement.variable[0])
        return NULL;
    const char *function = event->place->name;
    while (g_str_has_prefix(function, BP_BLOCK_PREFIX))
        function += strlen(BP_BLOCK_PREFIX);
    return g_strjoin(" ", event->statement.variable, function, event->place->file, NULL);
}

/* Clears the sought events of each owner that has enough of the other side to match them. */
static void clear_balanced_owners(const struct inquiry *inquiry, owner_finder *find_owner)
{
    size_t count = (size_t)(inquiry->end - inquiry->first);
    g_autoptr(GHashTable) index_by_name = bp_text_map_new();
    g_autofree struct account *accounts = g_new0(struct account, count);
    g_autofree struct account **account_of = g_new(struct account *, count);
    for (size_t i = 0; i < count; i++) {
        const struct bp_event *event = &inquiry->first[i];
        g_autofree char *name = find_owner(event);
        account_of[i] = &accounts[name ? (size_t)bp_text_map_intern(index_by_name, name, i) : i];
        *(is_sought(inquiry, event) ? &account_of[i]->sought : &account_of[i]->other) +=
            event->unpaired;
    }
    for (size_t i = 0; i < count; i++) {
        struct bp_event *event = &inquiry->first[i];
        struct account *account = account_of[i];
        if (account->sought > account->other)
            continue;
        if (is_sought(inquiry, event)) {
            event->unpaired = 0;
            continue;
        }
        int64_t paired = MIN(event->unpaired, account->sought - account->spent);
        account->spent += paired;
        event->unpaired -= paired;
    }
}

static bool is_same_line(const struct bp_event *a, const struct bp_event *b)
{
    return (a->change > 0) == (b->change > 0) && a->actor == b->actor &&
           bp_place_compare(a->place, b->place) == 0 && bp_place_compare(a->client, b->client) == 0;
}

/* A line is certain if the whole other side could not match it. Events are in order of place. */
static bool convict(const struct inquiry *inquiry)
{
    int64_t other_side = 0;
    for (const struct bp_event *event = inquiry->first; event < inquiry->end; event++)
        other_side += is_sought(inquiry, event) ? 0 : event->unpaired;
    bool found = false;
    for (struct bp_event *first = inquiry->first, *end = first; first < inquiry->end; first = end) {
        int64_t unpaired = 0;
        for (; end < inquiry->end && is_same_line(first, end); end++)
            unpaired += end->guilt ? end->unpaired : 0;
        if (unpaired <= other_side || (first->change < 0 && !bp_place_shows_release(first->place)))
            continue;
        found = true;
        for (struct bp_event *event = first; event < end; event++)
            event->guilt = event->guilt ? BP_CERTAIN : BP_INNOCENT;
    }
    return found;
}

static int by_stack(const void *left, const void *right, void *profile)
{
    const struct bp_event *a = left, *b = right;
    return bp_stack_compare(profile, a->stack, b->stack);
}

static int by_place(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_event *a = left, *b = right;
    int order = BP_COMPARE(a->kind == BP_SITE_RELEASE, b->kind == BP_SITE_RELEASE);
    order = order ? order : BP_COMPARE(a->actor, b->actor);
    order = order ? order : bp_place_compare(a->place, b->place);
    order = order ? order : bp_place_compare(a->caller, b->caller);
    return order ? order : BP_COMPARE(a->kind, b->kind);
}

static void absorb_event(void *kept, const void *item)
{
    ((struct bp_event *)kept)->change += ((const struct bp_event *)item)->change;
}

/* Among equals, a block's first copy comes before its other references. */
static int likeliest_first(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_event *a = left, *b = right;
    int order = BP_COMPARE(b->guilt, a->guilt);
    order = order ? order : BP_COMPARE(b->unpaired, a->unpaired);
    return order ? order : BP_COMPARE(a->kind == BP_SITE_RETAIN, b->kind == BP_SITE_RETAIN);
}

/* Returns false if all were cleared, as in a cycle of captures. Then all are suspects again. */
static bool suspect_the_rest(const struct inquiry *inquiry)
{
    bool found = false;
    for (const struct bp_event *event = inquiry->first; event < inquiry->end; event++)
        found |= is_sought(inquiry, event) && event->unpaired;
    for (struct bp_event *event = inquiry->first; event < inquiry->end; event++) {
        if (!is_sought(inquiry, event) || (found && !event->unpaired))
            continue;
        event->guilt = BP_SUSPECTED;
        event->unpaired = MAX(event->unpaired, 1);
    }
    return found;
}

void bp_find_suspects(const struct bp_profile *profile, struct bp_blame *blame,
                      enum bp_sought sought, bool is_whole)
{
    BP_SORT(blame->events, blame->count, by_stack, profile);
    BP_JOIN(blame->events, blame->count, by_place, NULL, absorb_event);
    struct inquiry inquiry = {blame->events, blame->events + blame->count, sought};
    for (struct bp_event *event = inquiry.first; event < inquiry.end; event++) {
        /* The compiler writes a holder's helpers, and they are never at fault. */
        event->unpaired = event->actor == BP_ACTOR_HOLDER ? 0 : ABS(event->change);
        bool may_serve_caller =
            event->statement.returns || (sought == BP_SEEK_RELEASE && event->change < 0);
        if (event->actor == BP_ACTOR_PROGRAM && may_serve_caller)
            event->client = event->caller;
    }
    clear_balanced_owners(&inquiry, library);
    if (is_whole)
        clear_balanced_owners(&inquiry, variable_in_function);
    bool is_narrowed = suspect_the_rest(&inquiry) || blame->count == 1;
    enum bp_guilt least = is_whole && is_narrowed && convict(&inquiry) ? BP_CERTAIN : BP_SUSPECTED;
    for (struct bp_event *event = inquiry.first; event < inquiry.end; event++) {
        event->guilt = event->guilt < least ? BP_INNOCENT : event->guilt;
        blame->suspect_count += event->guilt != BP_INNOCENT;
    }
    bp_pair_by_nearness(profile, blame->events, blame->count);
    BP_SORT(blame->events, blame->count, likeliest_first, NULL);
}
