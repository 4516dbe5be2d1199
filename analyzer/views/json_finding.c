/* A finding as JSON. Every position in the source is an object with `file` and `line`. */
#include "analyzer/profile/place.h"
#include "analyzer/views/json_parts.h"

static json_t *traces_json(const struct bp_profile *profile, const struct bp_finding *finding)
{
    json_t *list = json_array();
    for (size_t i = 0; i < finding->trace_count; i++) {
        const struct bp_trace *trace = &finding->traces[i];
        json_array_append_new(
            list, json_pack("{ss ss sI so so so}", "role", bp_trace_role_names[trace->role],
                            "label", trace->label, "count", BP_INT(trace->count), "location",
                            bp_place_json(profile, trace->place), "stack",
                            bp_stack_json(profile, trace->stack), "queued_from",
                            bp_trail_json(profile, trace->queued_from)));
    }
    return list;
}

static json_t *members_json(const struct bp_profile *profile, const struct bp_finding *finding)
{
    json_t *list = json_array();
    for (size_t i = 0; i < finding->member_count; i++) {
        const struct bp_member *member = &finding->members[i];
        json_array_append_new(
            list, json_pack("{ss ss ss sI sI so so}", "kind", bp_object_kind_names[member->kind],
                            "role", bp_role_names[member->role], "name", member->name, "count",
                            BP_INT(member->count), "bytes", BP_INT(member->bytes), "location",
                            bp_place_json(profile, bp_literal_place(profile, member->literal)),
                            "copied_at", bp_place_json(profile, member->place)));
    }
    return list;
}

static json_t *ledger_json(const struct bp_profile *profile, const struct bp_finding *finding)
{
    json_t *list = json_array();
    for (size_t i = 0; i < finding->ledger_count; i++) {
        const struct bp_ledger_line *line = &finding->ledger[i];
        json_array_append_new(list, json_pack("{ss ss sI sb sb so}", "kind",
                                              bp_site_kind_names[line->kind], "label", line->label,
                                              "change", BP_INT(line->change), "unbalanced",
                                              line->unbalanced, "doubtful", line->doubtful,
                                              "location", bp_place_json(profile, line->place)));
    }
    return list;
}

static json_t *cycle_json(const struct bp_profile *profile, const struct bp_finding *finding)
{
    json_t *list = json_array();
    for (size_t i = 0; i < finding->cycle.count; i++) {
        const struct bp_link *step = &finding->cycle.items[i];
        json_array_append_new(
            list,
            json_pack("{ss ss ss ss* sI so}", "kind", bp_object_kind_names[step->kind], "name",
                      step->name, "edge", step->edge, "capture",
                      step->capture ? step->capture->name : NULL, "size", BP_INT(step->size),
                      "location",
                      bp_place_json(profile, step->kind == BP_OBJECT_CLOSURE
                                                 ? step->place
                                                 : bp_literal_place(profile, step->literal))));
    }
    return list;
}

static json_t *paths_json(const struct bp_finding *finding)
{
    json_t *list = json_array();
    for (const struct bp_path *path = finding->paths; path < finding->paths + finding->path_count;
         path++)
        json_array_append_new(list, json_pack("{ss sI sI}", "path", path->text, "count",
                                              BP_INT(path->count), "retained_bytes",
                                              BP_INT(path->retained_bytes)));
    return list;
}

static json_t *leak_details(const struct bp_profile *profile, const struct bp_finding *finding)
{
    return json_pack("{so sI so sI sI sI so so sI so}", "test",
                     bp_place_json(profile, finding->test), "retained_bytes",
                     BP_INT(finding->retained_bytes), "paths", paths_json(finding), "cells",
                     BP_INT(finding->cells), "bytes", BP_INT(finding->bytes), "holder_bytes",
                     BP_INT(finding->holder_bytes), "members", members_json(profile, finding),
                     "ledger", ledger_json(profile, finding), "unlisted_events",
                     BP_INT(finding->unlisted_events), "cycle", cycle_json(profile, finding));
}

static json_t *misuse_details(const struct bp_profile *profile, const struct bp_finding *finding)
{
    const struct bp_misuse *misuse = finding->misuse;
    return json_pack("{ss sb ss sb so ss* so*}", "use", bp_use_names[misuse->use], "cell",
                     misuse->cell, "evidence", bp_evidence_names[misuse->evidence], "crashed",
                     finding->crashed, "ended", bp_place_json(profile, finding->ended), "pointer",
                     misuse->pointer, "ledger",
                     finding->ledger_count ? ledger_json(profile, finding) : NULL);
}

json_t *bp_finding_json(const struct bp_profile *profile, const struct bp_finding *finding)
{
    json_t *pids = json_array();
    for (size_t i = 0; i < finding->process_count; i++)
        json_array_append_new(pids, json_integer(profile->processes[finding->processes[i]].pid));
    /* clang-format off */
    json_t *object = json_pack("{ss ss sI ss ss ss ss so so so so}",
        "kind", bp_finding_kind_names[finding->kind],
        "severity", bp_severity_names[finding->severity],
        "count", BP_INT(finding->count),
        "identity", finding->identity,
        "title", finding->title,
        "explanation", finding->explanation,
        "fix", finding->fix,
        "location", bp_place_json(profile, finding->place),
        "literal", bp_literal_json(profile, finding->literal),
        "traces", traces_json(profile, finding),
        "pids", pids);
    /* clang-format on */
    json_object_update_new(object, finding->misuse ? misuse_details(profile, finding)
                                                   : leak_details(profile, finding));
    return object;
}
