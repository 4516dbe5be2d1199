/* The JSON report. Lists are written an item at a time, one to a line, so that memory stays flat.
 */
#include "analyzer/views/json_parts.h"
#include "analyzer/views/view.h"

#include <stdlib.h>

enum { DEFAULT_ROWS = 1000 };

static void put_value(FILE *out, json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
    fputs(text ? text : "null", out);
    free(text);
    json_decref(value);
}

static void put_member(FILE *out, const char *name, json_t *value)
{
    fprintf(out, ",\n  \"%s\": ", name);
    put_value(out, value);
}

typedef json_t *item_maker(const struct bp_profile *profile, const void *items, size_t index);

static void put_list(FILE *out, const struct bp_profile *profile, const char *name,
                     item_maker *make, const void *items, size_t count)
{
    fprintf(out, ",\n  \"%s\": [", name);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",\n    " : "\n    ", out);
        put_value(out, make(profile, items, i));
    }
    fputs(count ? "\n  ]" : "]", out);
}

static json_t *finding(const struct bp_profile *profile, const void *items, size_t index)
{
    return bp_finding_json(profile, (const struct bp_finding *)items + index);
}

static json_t *hot_spot(const struct bp_profile *profile, const void *items, size_t index)
{
    return bp_hot_spot_json(profile, (const struct bp_hot_spot *)items + index);
}

static json_t *advice(const struct bp_profile *profile, const void *items, size_t index)
{
    return bp_advice_json(profile, (const struct bp_advice *)items + index);
}

static json_t *note(G_GNUC_UNUSED const struct bp_profile *profile, const void *items, size_t index)
{
    return bp_note_json((const struct bp_note *)items + index);
}

static json_t *process(const struct bp_profile *profile, const void *items, size_t index)
{
    return bp_process_json(profile, (const struct bp_process *)items + index);
}

void bp_write_json_report(FILE *out, const struct bp_analysis *analysis,
                          const struct bp_view_options *options)
{
    const struct bp_profile *profile = analysis->profile;
    const struct bp_hot_spots *spots = &analysis->hot_spots, *literals = &analysis->literals;
    fputs("{\n  \"format\": \"" BP_REPORT_FORMAT_NAME "\",\n  \"version\": 1", out);
    put_member(out, "totals", bp_totals_json(analysis));
    put_list(out, profile, "findings", finding, analysis->findings.items, analysis->findings.count);
    put_list(out, profile, "hints", finding, analysis->hints.items,
             bp_rows_shown(options, DEFAULT_ROWS, analysis->hints.count));
    put_list(out, profile, "notes", note, analysis->notes.items, analysis->notes.count);
    put_member(out, "group", json_string(bp_grouping_names[analysis->options.grouping]));
    put_member(out, "sort", json_string(bp_ranking_names[analysis->options.ranking]));
    put_member(out, "hot_spot_count", json_integer((json_int_t)spots->count));
    put_list(out, profile, "hot_spots", hot_spot, spots->items,
             bp_rows_shown(options, DEFAULT_ROWS, spots->count));
    put_member(out, "literal_count", json_integer((json_int_t)literals->count));
    put_list(out, profile, "literals", hot_spot, literals->items,
             bp_rows_shown(options, DEFAULT_ROWS, literals->count));
    put_list(out, profile, "advice", advice, analysis->advice,
             bp_rows_shown(options, DEFAULT_ROWS, analysis->advice_count));
    put_list(out, profile, "reachable", finding, analysis->reachable.items,
             bp_rows_shown(options, DEFAULT_ROWS, analysis->reachable.count));
    put_list(out, profile, "processes", process, profile->processes, profile->process_count);
    fputs("\n}\n", out);
}
