#include "analyzer/base/index_map.h"
#include "analyzer/html/graph.h"
#include "analyzer/html/html.h"
#include "analyzer/html/page.h"
#include "analyzer/views/json_parts.h"

enum { LESSER_ROWS = 200 }; /* of advice, hints and reachable blocks */

/* Many processes have the very same finding, so each card is kept once. */
struct cards {
    json_t *list;
    GHashTable *row_by_text;
};

static int32_t card_row(struct cards *cards, const struct bp_profile *profile,
                        const struct bp_finding *finding)
{
    json_auto_t *card = bp_finding_json(profile, finding);
    json_object_del(card, "pids");
    g_autofree char *text = json_dumps(card, JSON_COMPACT);
    size_t next = json_array_size(cards->list);
    int32_t row = bp_text_map_intern(cards->row_by_text, text, next);
    if ((size_t)row == next)
        json_array_append(cards->list, card);
    return row;
}

/* Processes go by row, as a pid may stand for several. */
static json_t *findings_json(struct cards *cards, const struct bp_profile *profile,
                             const struct bp_findings *findings, size_t shown)
{
    json_t *list = json_array();
    for (size_t i = 0; i < shown; i++) {
        const struct bp_finding *finding = &findings->items[i];
        json_t *rows = json_array();
        for (size_t process = 0; process < finding->process_count; process++)
            json_array_append_new(rows, json_integer(finding->processes[process]));
        json_array_append_new(list, json_pack("{si so}", "card", card_row(cards, profile, finding),
                                              "process_rows", rows));
    }
    return list;
}

static json_t *lesser_findings_json(struct cards *cards, const struct bp_profile *profile,
                                    const struct bp_findings *findings,
                                    const struct bp_view_options *options)
{
    size_t rows = bp_rows_shown(options, LESSER_ROWS, findings->count);
    return json_pack("{so sI}", "listed", findings_json(cards, profile, findings, rows), "unlisted",
                     (json_int_t)(findings->count - rows));
}

static json_t *verdict_json(struct cards *cards, const struct bp_analysis *analysis,
                            const struct bp_view_options *options)
{
    const struct bp_profile *profile = analysis->profile;
    json_t *findings = findings_json(cards, profile, &analysis->findings, analysis->findings.count);
    json_t *hints = lesser_findings_json(cards, profile, &analysis->hints, options);
    json_t *reachable = lesser_findings_json(cards, profile, &analysis->reachable, options);
    return json_pack("{so so so so}", "findings", findings, "hints", hints, "reachable", reachable,
                     "notes", bp_notes_json(&analysis->notes));
}

static json_t *verdicts_json(const struct bp_analysis *analysis,
                             const struct bp_view_options *options)
{
    g_autoptr(GHashTable) row_by_text = bp_text_map_new();
    struct cards cards = {json_array(), row_by_text};
    json_t *whole = verdict_json(&cards, analysis, options), *by_process = json_array();
    size_t count = analysis->profile->process_count;
    for (size_t i = 0; count > 1 && i < count; i++) {
        g_autoptr(bp_analysis) alone = bp_analyze_process(analysis, (int32_t)i);
        json_array_append_new(by_process, verdict_json(&cards, alone, options));
    }
    return json_pack("{so so so}", "cards", cards.list, "whole", whole, "by_process", by_process);
}

void bp_write_html_report(FILE *out, const struct bp_analysis *analysis,
                          const struct bp_view_options *options)
{
    const struct bp_profile *profile = analysis->profile;
    json_t *literals = json_array(), *advice = json_array(), *processes = json_array();
    for (size_t i = 0; i < profile->process_count; i++)
        json_array_append_new(processes, bp_process_json(profile, &profile->processes[i]));
    for (size_t i = 0; i < profile->literal_count; i++)
        json_array_append_new(literals, bp_literal_json(profile, (int32_t)i));
    for (size_t i = 0; i < bp_rows_shown(options, LESSER_ROWS, analysis->advice_count); i++)
        json_array_append_new(advice, bp_advice_json(profile, &analysis->advice[i]));
    json_auto_t *data = json_pack(
        "{ss ss sI so so so so}", "grouping", bp_grouping_names[analysis->options.grouping],
        "ranking", bp_ranking_names[analysis->options.ranking], "started_us",
        BP_INT(analysis->started_us), "processes", processes, "advice", advice, "literals",
        literals, "graph", bp_graph_json(analysis, true));
    json_object_update_new(data, verdicts_json(analysis, options));
    bp_write_page(out, BP_PAGE_REPORT, data);
}
