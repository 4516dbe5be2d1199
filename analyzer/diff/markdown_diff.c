#include "analyzer/diff/diff_view.h"
#include "analyzer/diff/wording.h"
#include "analyzer/profile/place.h"

/* Only a code span keeps a name from becoming a link, a mention or markup. Its fence is longer
 * than any run of backticks inside. A table takes a bar for a border even there, unless it follows
 * a backslash, and parsers differ on two backslashes: so those before a bar are spelled out. */
static void put_code(FILE *out, const char *text, bool in_table)
{
    size_t longest = 0;
    for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`"))
        longest = MAX(longest, strspn(run, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    const char *padding = longest || !*text ? " " : "";
    fprintf(out, "%s%s", fence, padding);
    for (; *text; text++) {
        if (in_table && *text == '\\' && text[1] == '|')
            fputs("\\x5c", out);
        else if (in_table && *text == '|')
            fputs("\\|", out);
        else
            fputc(*text, out);
    }
    fprintf(out, "%s%s", padding, fence);
}

static void put_verdict(FILE *out, const struct bp_diff *diff)
{
    for (size_t i = 0; i < diff->regression_count; i++)
        fprintf(out, "\n**Regression:** %s.\n", diff->regressions[i]);
    if (diff->doubt)
        fprintf(out, "\n**No verdict:** %s.\n", diff->doubt);
    else if (!diff->regression_count)
        fputs("\n**No regression.**\n", out);
}

static void put_totals(FILE *out, const struct bp_diff *diff)
{
    fputs("\n| | Old | New | Change |\n|---|--:|--:|--:|\n", out);
    for (enum bp_measure measure = 0; measure < BP_MEASURE_COUNT; measure++) {
        struct bp_total_row row = bp_total_row(diff, measure);
        fprintf(out, "| %s | %s | %s | %s |\n", bp_measure_labels[measure], row.old.text,
                row.new.text, row.change.text);
    }
}

static void put_rest(FILE *out, size_t shown, size_t count)
{
    if (shown < count)
        fprintf(out, "\nAnd %s more.\n", bp_number((int64_t)(count - shown)).text);
}

static void put_findings(FILE *out, const struct bp_diff *diff, size_t rows)
{
    if (rows)
        fputs("\n### Findings\n\n| | Kind | Old | New | Where |\n|---|---|--:|--:|---|\n", out);
    for (size_t i = 0; i < rows; i++) {
        const struct bp_finding_change *change = &diff->findings[i];
        g_autofree char *label = bp_place_label(change->analysis->profile, change->finding->place);
        fprintf(out, "| %s | %s | %s | %s | ", bp_change_names[change->change],
                bp_finding_kind_names[change->finding->kind], bp_number(change->old_count).text,
                change->change == BP_UNCHECKED ? "unknown" : bp_number(change->new_count).text);
        put_code(out, label, true);
        fputs(" |\n", out);
    }
    put_rest(out, rows, diff->finding_count);
}

static void put_paths(FILE *out, const struct bp_diff *diff, size_t rows)
{
    if (rows)
        fputs("\n### What holds the reachable blocks\n\n| Old | New | Path |\n|--:|--:|---|\n",
              out);
    for (const struct bp_path_change *path = diff->paths; path < diff->paths + rows; path++) {
        fprintf(out, "| %s | %s | ", bp_bytes(path->old.retained_bytes).text,
                bp_bytes(path->new.retained_bytes).text);
        put_code(out, path->pattern, true);
        fputs(" |\n", out);
    }
    put_rest(out, rows, diff->path_count);
}

static void put_spots(FILE *out, const struct bp_diff *diff, size_t rows)
{
    fprintf(out, "\n### Hot spots\n\n%s changed, %s unchanged.\n",
            bp_number((int64_t)diff->spot_count).text,
            bp_number((int64_t)diff->unchanged_spots).text);
    if (!rows)
        return;
    fputs("\n| |", out);
    for (size_t column = 0; column < BP_SPOT_MEASURE_COUNT; column++)
        fprintf(out, " %s |", bp_measure_labels[bp_spot_measures[column]]);
    fputs(" Where |\n|---|--:|--:|--:|--:|--:|--:|---|\n", out);
    for (size_t i = 0; i < rows; i++) {
        const struct bp_spot_change *change = &diff->spots[i];
        g_autofree char *label = bp_spot_change_label(change);
        fprintf(out, "| %s | ", bp_change_names[change->change]);
        for (size_t column = 0; column < BP_SPOT_MEASURE_COUNT; column++)
            fprintf(out, "%s | ", bp_spot_change_text(diff, change, bp_spot_measures[column]).text);
        put_code(out, label, true);
        fputs(" |\n", out);
    }
    put_rest(out, rows, diff->spot_count);
}

static void put_notes(FILE *out, const char *run, const struct bp_notes *notes)
{
    if (notes->count)
        fprintf(out, "\n### Notes on the %s run\n\n", run);
    for (size_t i = 0; i < notes->count; i++) {
        fputs("- ", out);
        put_code(out, notes->items[i].text, false);
        fputc('\n', out);
    }
}

void bp_write_markdown_diff(FILE *out, const struct bp_diff *diff,
                            const struct bp_view_options *options)
{
    fputs("## Blocks: ", out);
    put_code(out, diff->old_name, false);
    fputs(" → ", out);
    put_code(out, diff->new_name, false);
    fputc('\n', out);
    if (diff->gated)
        put_verdict(out, diff);
    put_totals(out, diff);
    put_findings(out, diff, bp_rows_shown(options, BP_DIFF_ROWS, diff->finding_count));
    put_paths(out, diff, bp_rows_shown(options, BP_DIFF_ROWS, diff->path_count));
    put_spots(out, diff, bp_rows_shown(options, BP_DIFF_ROWS, diff->spot_count));
    put_notes(out, "old", &diff->old->notes);
    put_notes(out, "new", &diff->new->notes);
}
