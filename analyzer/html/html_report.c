#include "analyzer/html/graph.h"
#include "analyzer/html/html.h"
#include "analyzer/html/page.h"
#include "analyzer/views/json_parts.h"

/* The filter goes by row, as a pid may stand for several processes. */
static json_t *findings_json(const struct bp_profile *profile, const struct bp_findings *findings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < findings->count; i++) {
        const struct bp_finding *finding = &findings->items[i];
        json_t *entry = bp_finding_json(profile, finding), *rows = json_array();
        for (size_t process = 0; process < finding->process_count; process++)
            json_array_append_new(rows, json_integer(finding->processes[process]));
        json_object_set_new(entry, "process_rows", rows);
        json_array_append_new(list, entry);
    }
    return list;
}

void bp_write_html_report(FILE *out, const struct bp_analysis *analysis,
                          G_GNUC_UNUSED const struct bp_view_options *options)
{
    const struct bp_profile *profile = analysis->profile;
    json_t *literals = json_array(), *advice = json_array(), *notes = json_array();
    json_t *processes = json_array();
    for (size_t i = 0; i < profile->process_count; i++)
        json_array_append_new(processes, bp_process_json(&profile->processes[i]));
    for (size_t i = 0; i < profile->literal_count; i++)
        json_array_append_new(literals, bp_literal_json(profile, (int32_t)i));
    for (size_t i = 0; i < analysis->advice_count; i++)
        json_array_append_new(advice, bp_advice_json(profile, &analysis->advice[i]));
    for (size_t i = 0; i < analysis->notes.count; i++)
        json_array_append_new(notes, bp_note_json(&analysis->notes.items[i]));
    json_auto_t *data =
        json_pack("{ss ss so so so so so so so so}", "grouping",
                  bp_grouping_names[analysis->options.grouping], "ranking",
                  bp_ranking_names[analysis->options.ranking], "processes", processes, "findings",
                  findings_json(profile, &analysis->findings), "hints",
                  findings_json(profile, &analysis->hints), "reachable",
                  findings_json(profile, &analysis->reachable), "advice", advice, "notes", notes,
                  "literals", literals, "graph", bp_graph_json(analysis, true));
    bp_write_page(out, BP_PAGE_REPORT, data);
}
