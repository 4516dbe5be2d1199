#include "analyzer/diff/diff_view.h"
#include "analyzer/diff/wording.h"
#include "analyzer/views/json_parts.h"

enum { DIFF_FORMAT_VERSION = 1 };

static json_t *run_json(const struct bp_diff *diff, const struct bp_analysis *analysis,
                        const char *name)
{
    json_t *totals = json_object();
    for (enum bp_measure measure = 0; measure < BP_MEASURE_COUNT; measure++)
        json_object_set_new(totals, bp_measure_names[measure],
                            bp_total_is_known(diff, analysis, measure)
                                ? json_integer(bp_total_of(analysis, measure))
                                : json_null());
    return json_pack("{ss so so}", "name", name, "totals", totals, "notes",
                     bp_notes_json(&analysis->notes));
}

static json_t *measures_json(const struct bp_counts *counts)
{
    json_t *measures = json_object();
    for (enum bp_measure measure = 0; measure < BP_MEASURE_COUNT; measure++)
        json_object_set_new(measures, bp_measure_names[measure],
                            json_integer(bp_measure_of(counts, measure)));
    return measures;
}

static json_t *spot_json(const struct bp_spot_change *change)
{
    g_autofree char *label = bp_spot_change_label(change);
    const struct bp_place *place = bp_spot_anchor(change->analysis, change->spot);
    return json_pack("{ss ss so so so}", "change", bp_change_names[change->change], "label", label,
                     "location", bp_place_json(change->analysis->profile, place), "old",
                     measures_json(change->old), "new", measures_json(change->new));
}

static json_t *finding_json(const struct bp_finding_change *change)
{
    return json_pack("{ss sI sI so}", "change", bp_change_names[change->change], "old_count",
                     (json_int_t)change->old_count, "new_count", (json_int_t)change->new_count,
                     "finding", bp_finding_json(change->analysis->profile, change->finding));
}

static json_t *amount_json(const struct bp_path_amount *amount)
{
    return json_pack("{sI sI}", "count", (json_int_t)amount->count, "retained_bytes",
                     (json_int_t)amount->retained_bytes);
}

static json_t *paths_json(const struct bp_diff *diff)
{
    json_t *list = json_array();
    for (const struct bp_path_change *path = diff->paths; path < diff->paths + diff->path_count;
         path++)
        json_array_append_new(list,
                              json_pack("{ss so so}", "path", path->pattern, "old",
                                        amount_json(&path->old), "new", amount_json(&path->new)));
    return list;
}

static json_t *verdict_json(const struct bp_diff *diff)
{
    if (!diff->gated)
        return json_null();
    json_t *regressions = json_array();
    for (size_t i = 0; i < diff->regression_count; i++)
        json_array_append_new(regressions, json_string(diff->regressions[i]));
    return json_pack("{so ss?}", "regressions", regressions, "doubt", diff->doubt);
}

json_t *bp_diff_json(const struct bp_diff *diff, size_t rows)
{
    json_t *findings = json_array(), *spots = json_array();
    for (size_t i = 0; i < diff->finding_count; i++)
        json_array_append_new(findings, finding_json(&diff->findings[i]));
    for (size_t i = 0; i < rows; i++)
        json_array_append_new(spots, spot_json(&diff->spots[i]));
    return json_pack("{ss si so so so so so so sI sI}", "format", "blockprof-diff", "version",
                     DIFF_FORMAT_VERSION, "old", run_json(diff, diff->old, diff->old_name), "new",
                     run_json(diff, diff->new, diff->new_name), "verdict", verdict_json(diff),
                     "findings", findings, "paths", paths_json(diff), "hot_spots", spots,
                     "changed_hot_spots", (json_int_t)diff->spot_count, "unchanged_hot_spots",
                     (json_int_t)diff->unchanged_spots);
}

void bp_write_json_diff(FILE *out, const struct bp_diff *diff,
                        const struct bp_view_options *options)
{
    json_auto_t *document =
        bp_diff_json(diff, bp_rows_shown(options, BP_DIFF_DATA_ROWS, diff->spot_count));
    json_dumpf(document, out, JSON_INDENT(2));
    fputc('\n', out);
}
