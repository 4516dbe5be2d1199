#include "analyzer/analysis/draft.h"

#include "analyzer/base/array.h"
#include "analyzer/base/index_map.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>

struct bp_drafts bp_drafts_begin(struct bp_profile *profile, struct bp_scope scope)
{
    return (struct bp_drafts){.profile = profile, .scope = scope, .by_cause = bp_text_map_new()};
}

static enum bp_severity severity_of(enum bp_finding_kind kind)
{
    if (kind == BP_FINDING_REACHABLE)
        return BP_SEVERITY_NOTE;
    return bp_kinds_have(BP_KINDS_WARNINGS, kind) ? BP_SEVERITY_WARNING : BP_SEVERITY_ERROR;
}

static char *key_of(struct bp_cause cause)
{
    return g_strdup_printf("%d %" PRId64 " %" PRId64, cause.kind, cause.what, cause.where);
}

struct bp_finding *bp_find_draft(struct bp_drafts *drafts, struct bp_cause cause)
{
    g_autofree char *key = key_of(cause);
    int32_t index = bp_text_map_find(drafts->by_cause, key);
    return index < 0 ? NULL : &drafts->findings.items[index];
}

struct bp_finding *bp_draft(struct bp_drafts *drafts, struct bp_cause cause, int32_t process)
{
    struct bp_findings *findings = &drafts->findings;
    g_autofree char *key = key_of(cause);
    size_t index = (size_t)bp_text_map_intern(drafts->by_cause, key, findings->count);
    if (index == findings->count)
        *BP_APPEND(findings->items, findings->count) = (struct bp_finding){
            .kind = cause.kind, .severity = severity_of(cause.kind), .literal = BP_NONE};
    struct bp_finding *finding = &findings->items[index];
    if (!finding->process_count || finding->processes[finding->process_count - 1] != process)
        *BP_APPEND(finding->processes, finding->process_count) = process;
    return finding;
}

void bp_draft_trace(const struct bp_profile *profile, struct bp_finding *finding,
                    enum bp_trace_role role, const char *label, int32_t stack, int64_t count)
{
    if (stack != BP_NONE)
        *BP_APPEND(finding->traces, finding->trace_count) =
            (struct bp_trace){role, label, stack, bp_stack_place(profile, stack), count, NULL};
}

static int trace_by_place(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_trace *a = left, *b = right;
    int order = BP_COMPARE(a->role, b->role);
    order = order ? order : bp_place_compare(a->place, b->place);
    return order ? order : strcmp(a->label, b->label);
}

static int trace_by_stack(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_trace *a = left, *b = right;
    return a->stack != b->stack ? BP_COMPARE(a->stack, b->stack) : trace_by_place(a, b, NULL);
}

static int best_example_first(const void *left, const void *right, void *profile)
{
    const struct bp_trace *a = left, *b = right;
    return a->count != b->count ? BP_COMPARE(b->count, a->count)
                                : bp_stack_compare(profile, a->stack, b->stack);
}

static int trace_by_weight(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_trace *a = left, *b = right;
    return a->role != b->role ? BP_COMPARE(a->role, b->role) : BP_COMPARE(b->count, a->count);
}

static void absorb_trace(void *kept, const void *item)
{
    ((struct bp_trace *)kept)->count += ((const struct bp_trace *)item)->count;
}

static void join_traces(const struct bp_profile *profile, struct bp_finding *finding)
{
    BP_JOIN(finding->traces, finding->trace_count, trace_by_stack, NULL, absorb_trace);
    BP_JOIN_TO_BEST(finding->traces, finding->trace_count, trace_by_place, best_example_first,
                    profile, absorb_trace);
    BP_SORT(finding->traces, finding->trace_count, trace_by_weight, NULL);
}

static int member_order(const void *left, const void *right, void *profile)
{
    const struct bp_member *a = left, *b = right;
    int order = BP_COMPARE(a->role == BP_ROLE_INDIRECT, b->role == BP_ROLE_INDIRECT);
    order = order ? order : BP_COMPARE(a->kind, b->kind);
    order = order ? order : BP_COMPARE(a->role, b->role);
    order = order ? order : bp_literal_compare(profile, a->literal, b->literal);
    order = order ? order : bp_place_compare(a->place, b->place);
    return order ? order : strcmp(a->name, b->name);
}

static void absorb_member(void *kept, const void *item)
{
    struct bp_member *sum = kept;
    const struct bp_member *member = item;
    sum->count += member->count;
    sum->bytes += member->bytes;
}

static int line_order(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_ledger_line *a = left, *b = right;
    int order = BP_COMPARE(a->kind, b->kind);
    order = order ? order : bp_place_compare(a->place, b->place);
    order = order ? order : bp_place_compare(a->client, b->client);
    return order ? order : strcmp(a->label, b->label);
}

static int line_by_stack(const void *left, const void *right, void *profile)
{
    const struct bp_ledger_line *a = left, *b = right;
    return bp_stack_compare(profile, a->stack, b->stack);
}

static void absorb_line(void *kept, const void *item)
{
    struct bp_ledger_line *sum = kept;
    const struct bp_ledger_line *line = item;
    sum->change += line->change;
    bool certain = (sum->unbalanced && !sum->doubtful) || (line->unbalanced && !line->doubtful);
    sum->unbalanced |= line->unbalanced;
    sum->doubtful = sum->unbalanced && !certain;
}

static int path_by_pattern(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    return strcmp(((const struct bp_path *)left)->pattern,
                  ((const struct bp_path *)right)->pattern);
}

static int path_by_weight(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    return BP_COMPARE(((const struct bp_path *)right)->retained_bytes,
                      ((const struct bp_path *)left)->retained_bytes);
}

static void absorb_path(void *kept, const void *item)
{
    struct bp_path *sum = kept;
    const struct bp_path *path = item;
    sum->count += path->count;
    sum->retained_bytes += path->retained_bytes;
}

/* One example stands for all the blocks that a root leads to, so its indexes are its own. */
static void join_paths(struct bp_finding *finding)
{
    BP_JOIN(finding->paths, finding->path_count, path_by_pattern, NULL, absorb_path);
    BP_SORT(finding->paths, finding->path_count, path_by_weight, NULL);
    for (size_t i = 0; i < finding->path_count; i++) {
        struct bp_path *path = &finding->paths[i];
        path->text = path->count > 1 ? path->pattern : path->text;
    }
    finding->retained_bytes = MAX(finding->retained_bytes, finding->bytes);
}

struct bp_findings bp_drafts_join(struct bp_drafts *drafts)
{
    const struct bp_profile *profile = drafts->profile;
    for (size_t i = 0; i < drafts->findings.count; i++) {
        struct bp_finding *finding = &drafts->findings.items[i];
        join_traces(profile, finding);
        join_paths(finding);
        BP_JOIN(finding->members, finding->member_count, member_order, profile, absorb_member);
        BP_JOIN_TO_BEST(finding->ledger, finding->ledger_count, line_order, line_by_stack, profile,
                        absorb_line);
    }
    g_hash_table_unref(drafts->by_cause);
    return drafts->findings;
}
