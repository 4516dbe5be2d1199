#include "analyzer/symbols/tail_calls.h"

#include "analyzer/base/array.h"
#include "analyzer/base/index_map.h"

enum { MOST_FUNCTIONS_SEARCHED = 32 };

struct bp_tail_finder {
    const struct bp_symbol_table *symbols;
    const struct bp_machine_code *code;
    GHashTable *by_call; /* indexes in `answers`, by called address and destination */
    struct bp_tail_calls *answers;
    size_t answer_count;
    bool blocks_may_lead_to[BP_DESTINATION_COUNT];
};

struct search {
    const struct bp_tail_finder *finder;
    enum bp_destination destination;
    struct bp_tail_calls path, found;
    int arrivals, functions_searched;
    bool unsure;
};

struct bp_tail_finder *bp_tail_finder_new(const struct bp_machine_code *code,
                                          const struct bp_symbol_table *symbols)
{
    struct bp_tail_finder *finder = g_new0(struct bp_tail_finder, 1);
    finder->symbols = symbols;
    finder->code = code;
    finder->by_call = bp_index_map_new();
    return finder;
}

void bp_tail_finder_free(struct bp_tail_finder *finder)
{
    g_hash_table_unref(finder->by_call);
    g_free(finder->answers);
    g_free(finder);
}

static bool arrives(const struct bp_branch *branch, enum bp_destination destination)
{
    if (destination == BP_TO_INVOKE || branch->kind != BP_BRANCH_IMPORT)
        return destination == BP_TO_INVOKE && branch->kind == BP_BRANCH_INVOKE;
    if (destination == BP_TO_DISPATCH)
        return g_str_has_prefix(branch->name, "dispatch_");
    return strcmp(branch->name, destination == BP_TO_COPY ? "_Block_copy" : "_Block_release") == 0;
}

/* NULL for a function of another module, which is taken not to lead to the event. */
static const struct bp_function_symbol *function_at(struct search *search,
                                                    const struct bp_branch *branch)
{
    const struct bp_symbol_table *symbols = search->finder->symbols;
    if (branch->kind == BP_BRANCH_IMPORT)
        return bp_symbol_table_find_name(symbols, branch->name);
    const struct bp_function_symbol *function =
        branch->kind == BP_BRANCH_DIRECT ? bp_symbol_table_find(symbols, branch->target) : NULL;
    if (function && function->start == branch->target)
        return function;
    search->unsure = true;
    return NULL;
}

/* A stub has no symbol, unlike a function that happens to consist of one jump. */
static struct bp_branch through_stub(const struct bp_tail_finder *finder, struct bp_branch branch)
{
    if (branch.kind == BP_BRANCH_DIRECT && !bp_symbol_table_find(finder->symbols, branch.target))
        branch.name = bp_stub_import(finder->code, branch.target);
    if (branch.name)
        branch.kind = BP_BRANCH_IMPORT;
    return branch;
}

static void follow(struct search *search, const struct bp_branch *branch)
{
    bool arrived = arrives(branch, search->destination);
    if (arrived || branch->kind == BP_BRANCH_INVOKE) {
        if (arrived || search->finder->blocks_may_lead_to[search->destination]) {
            search->found = search->path;
            search->found.ends_in_block = !arrived;
            search->arrivals++;
        }
        return;
    }
    const struct bp_function_symbol *function = function_at(search, branch);
    if (!function)
        return;
    size_t count, depth = search->path.count;
    g_autofree struct bp_branch *exits = bp_function_exits(
        search->finder->code, function->start, function->start + function->size, &count);
    search->unsure |= (count && depth == BP_MOST_TAIL_CALLS) ||
                      ++search->functions_searched > MOST_FUNCTIONS_SEARCHED;
    for (size_t i = 0; i < count && !search->unsure; i++) {
        search->path.jumps[depth] = exits[i].address;
        search->path.count = depth + 1;
        struct bp_branch jump = through_stub(search->finder, exits[i]);
        follow(search, &jump);
    }
}

void bp_tail_finder_add_block(struct bp_tail_finder *finder, uint64_t invoke)
{
    for (enum bp_destination destination = 0; destination < BP_DESTINATION_COUNT; destination++) {
        struct search search = {finder, .destination = destination};
        follow(&search, &(struct bp_branch){BP_BRANCH_DIRECT, .target = invoke});
        finder->blocks_may_lead_to[destination] |= search.arrivals || search.unsure;
    }
}

struct bp_callee bp_find_callee(const struct bp_tail_finder *finder, uint64_t frame_address)
{
    struct bp_branch call = bp_call_before(finder->code, frame_address + 1);
    if (call.kind != BP_BRANCH_DIRECT)
        return (struct bp_callee){.is_block = call.kind == BP_BRANCH_INVOKE};
    call = through_stub(finder, call);
    if (call.kind == BP_BRANCH_IMPORT)
        return (struct bp_callee){bp_symbol_table_find_name(finder->symbols, call.name),
                                  .import = call.name};
    const struct bp_function_symbol *function = bp_symbol_table_find(finder->symbols, call.target);
    return (struct bp_callee){.function =
                                  function && function->start == call.target ? function : NULL};
}

struct bp_tail_calls bp_find_tail_calls(struct bp_tail_finder *finder, uint64_t function,
                                        enum bp_destination destination)
{
    uint64_t key = function * BP_DESTINATION_COUNT + destination;
    size_t index = (size_t)bp_index_map_intern(finder->by_call, key, finder->answer_count);
    if (index == finder->answer_count) {
        struct search search = {finder, .destination = destination};
        follow(&search, &(struct bp_branch){BP_BRANCH_DIRECT, .target = function});
        struct bp_tail_calls *answer = BP_APPEND(finder->answers, finder->answer_count);
        answer->is_ambiguous = search.arrivals > 1 || search.unsure;
        if (!answer->is_ambiguous)
            *answer = search.found;
    }
    return finder->answers[index];
}
