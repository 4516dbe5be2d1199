#include "analyzer/diff/diff_view.h"
#include "analyzer/diff/wording.h"
#include "analyzer/views/text_findings.h"

static enum bp_ink ink_of(enum bp_change change)
{
    if (change == BP_APPEARED || change == BP_GREW)
        return BP_RED;
    return change == BP_UNCHECKED || change == BP_UNCHANGED ? BP_DIM : BP_GREEN;
}

static void put_totals(const struct bp_pen *pen, const struct bp_diff *diff)
{
    bp_put(pen, BP_BOLD, "%s -> %s\n\n", diff->old_name, diff->new_name);
    bp_put(pen, BP_DIM, "  %-14s %15s %15s  %s\n", "", "old", "new", "change");
    for (enum bp_measure measure = 0; measure < BP_MEASURE_COUNT; measure++) {
        struct bp_total_row row = bp_total_row(diff, measure);
        bp_put(pen, BP_PLAIN, "  %-14s %15s %15s", bp_measure_labels[measure], row.old.text,
               row.new.text);
        enum bp_ink ink = row.direction > 0 ? BP_RED : row.direction ? BP_GREEN : BP_DIM;
        bp_put(pen, ink, "%s%s\n", row.change.text[0] ? "  " : "", row.change.text);
    }
}

static void put_findings(struct bp_pen pen, const struct bp_diff *diff)
{
    if (diff->finding_count)
        bp_put_heading(&pen, "Findings", NULL);
    for (size_t i = 0; i < diff->finding_count; i++) {
        const struct bp_finding_change *change = &diff->findings[i];
        pen.profile = change->analysis->profile;
        bp_put(&pen, ink_of(change->change), "  %-9s ", bp_change_names[change->change]);
        if (change->change == BP_GREW || change->change == BP_SHRANK)
            bp_put(&pen, BP_PLAIN, "from %s: ", bp_number(change->old_count).text);
        bp_put_finding_line(&pen, change->finding);
    }
}

static void put_spots(const struct bp_pen *pen, const struct bp_diff *diff, size_t rows)
{
    g_autofree char *remark =
        g_strdup_printf("%s changed, %s unchanged", bp_number((int64_t)diff->spot_count).text,
                        bp_number((int64_t)diff->unchanged_spots).text);
    bp_put_heading(pen, "Hot spots", remark);
    if (!rows)
        return;
    bp_put(pen, BP_DIM, "  %-8s", "");
    for (size_t column = 0; column < BP_SPOT_MEASURE_COUNT; column++)
        bp_put(pen, BP_DIM, " %11s", bp_measure_names[bp_spot_measures[column]]);
    bp_put(pen, BP_DIM, "  where\n");
    for (size_t i = 0; i < rows; i++) {
        const struct bp_spot_change *change = &diff->spots[i];
        bp_put(pen, ink_of(change->change), "  %-8s", bp_change_names[change->change]);
        for (size_t column = 0; column < BP_SPOT_MEASURE_COUNT; column++)
            bp_put(pen, BP_PLAIN, " %11s",
                   bp_spot_change_text(diff, change, bp_spot_measures[column]).text);
        g_autofree char *label = bp_spot_change_label(change);
        bp_put(pen, BP_CYAN, "  %s\n", label);
    }
    if (rows < diff->spot_count)
        bp_put(pen, BP_DIM, "  and %s more; --top 0 shows all\n",
               bp_number((int64_t)(diff->spot_count - rows)).text);
}

static void put_paths(const struct bp_pen *pen, const struct bp_diff *diff, size_t rows)
{
    if (rows)
        bp_put_heading(pen, "What holds the reachable blocks", NULL);
    for (const struct bp_path_change *path = diff->paths; path < diff->paths + rows; path++) {
        bp_put(pen, path->new.retained_bytes > path->old.retained_bytes ? BP_RED : BP_GREEN,
               "  %s to %s", bp_bytes(path->old.retained_bytes).text,
               bp_bytes(path->new.retained_bytes).text);
        bp_put(pen, BP_PLAIN, ", %s to %s: %s\n", bp_number(path->old.count).text,
               bp_counted(path->new.count, "block").text, path->pattern);
    }
    bp_put_omitted(pen, 2, diff->path_count, rows, "more path");
}

static void put_notes(const struct bp_pen *pen, const char *title, const struct bp_notes *notes)
{
    if (notes->count)
        bp_put_heading(pen, title, NULL);
    bp_put_notes(pen, notes);
}

static void put_verdict(const struct bp_pen *pen, const struct bp_diff *diff)
{
    bp_put(pen, BP_PLAIN, "\n");
    for (size_t i = 0; i < diff->regression_count; i++)
        bp_put(pen, BP_RED, "Regression: %s.\n", diff->regressions[i]);
    if (diff->doubt)
        bp_put(pen, BP_YELLOW, "No verdict: %s.\n", diff->doubt);
    else if (!diff->regression_count)
        bp_put(pen, BP_GREEN, "No regression.\n");
}

void bp_write_text_diff(FILE *out, const struct bp_diff *diff,
                        const struct bp_view_options *options)
{
    struct bp_pen pen = {.out = out, .profile = diff->new->profile, .colour = options->colour};
    put_totals(&pen, diff);
    put_findings(pen, diff);
    put_paths(&pen, diff, bp_rows_shown(options, BP_DIFF_ROWS, diff->path_count));
    put_spots(&pen, diff, bp_rows_shown(options, BP_DIFF_ROWS, diff->spot_count));
    put_notes(&pen, "Notes on the old run", &diff->old->notes);
    put_notes(&pen, "Notes on the new run", &diff->new->notes);
    if (diff->gated)
        put_verdict(&pen, diff);
}
