#include "analyzer/html/graph.h"
#include "analyzer/html/html.h"
#include "analyzer/html/page.h"
#include "analyzer/views/json_parts.h"

enum { LESSER_ROWS = 200 }; /* of advice, hints and reachable blocks */

/* The filter goes by row, as a pid may stand for several processes. */
static json_t *findings_json(const struct bp_profile *profile, const struct bp_findings *findings,
                             size_t shown)
{
    json_t *list = json_array();
    for (size_t i = 0; i < shown; i++) {
        const struct bp_finding *finding = &findings->items[i];
        json_t *entry = bp_finding_json(profile, finding), *rows = json_array();
        for (size_t process = 0; process < finding->process_count; process++)
            json_array_append_new(rows, json_integer(finding->processes[process]));
        json_object_set_new(entry, "process_rows", rows);
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *lesser_findings_json(const struct bp_profile *profile,
                                    const struct bp_findings *findings,
                                    const struct bp_view_options *options)
{
    size_t rows = bp_rows_shown(options, LESSER_ROWS, findings->count);
    return json_pack("{so sI}", "listed", findings_json(profile, findings, rows), "unlisted",
                     (json_int_t)(findings->count - rows));
}

void bp_write_html_report(FILE *out, const struct bp_analysis *analysis,
                          const struct bp_view_options *options)
{
    const struct bp_profile *profile = analysis->profile;
    json_t *literals = json_array(), *advice = json_array(), *notes = json_array();
    json_t *processes = json_array();
    for (size_t i = 0; i < profile->process_count; i++)
        json_array_append_new(processes, bp_process_json(profile, &profile->processes[i]));
    for (size_t i = 0; i < profile->literal_count; i++)
        json_array_append_new(literals, bp_literal_json(profile, (int32_t)i));
    for (size_t i = 0; i < bp_rows_shown(options, LESSER_ROWS, analysis->advice_count); i++)
        json_array_append_new(advice, bp_advice_json(profile, &analysis->advice[i]));
    for (size_t i = 0; i < analysis->notes.count; i++)
        json_array_append_new(notes, bp_note_json(&analysis->notes.items[i]));
    json_t *hints = lesser_findings_json(profile, &analysis->hints, options);
    json_t *reachable = lesser_findings_json(profile, &analysis->reachable, options);
    json_auto_t *data =
        json_pack("{ss ss so so so so so so so so}", "grouping",
                  bp_grouping_names[analysis->options.grouping], "ranking",
                  bp_ranking_names[analysis->options.ranking], "processes", processes, "findings",
                  findings_json(profile, &analysis->findings, analysis->findings.count), "hints",
                  hints, "reachable", reachable, "advice", advice, "notes", notes, "literals",
                  literals, "graph", bp_graph_json(analysis, true));
    bp_write_page(out, BP_PAGE_REPORT, data);
}
