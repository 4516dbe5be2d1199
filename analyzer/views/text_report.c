/* The text report: the overview, then findings, then what costs most and what to do about it. */
#include "analyzer/base/text.h"
#include "analyzer/views/text_findings.h"
#include "analyzer/views/text_hot_spots.h"
#include "analyzer/views/text_memory.h"
#include "analyzer/views/text_summary.h"

enum { DEFAULT_ROWS = 10, DEFAULT_FINDINGS = 100 };

static void put_rest(const struct bp_pen *pen, size_t count, size_t shown)
{
    if (shown < count)
        bp_put(pen, BP_DIM, "\n... %s more; --top 0 shows all\n",
               bp_number((int64_t)(count - shown)).text);
}

/* A small --top asks for fewer hot spots, not for fewer bugs. */
static void put_findings(const struct bp_pen *pen, const char *title, const char *remark,
                         const struct bp_findings *findings, const struct bp_view_options *options)
{
    if (!findings->count)
        return;
    size_t shown = MAX(bp_rows_shown(options, DEFAULT_FINDINGS, findings->count),
                       MIN(findings->count, DEFAULT_FINDINGS));
    bp_put_heading(pen, title, remark);
    for (size_t i = 0; i < shown; i++)
        bp_put_finding(pen, &findings->items[i]);
    put_rest(pen, findings->count, shown);
}

static void put_advice(const struct bp_pen *pen, const struct bp_analysis *analysis, size_t rows)
{
    if (!rows)
        return;
    bp_put_heading(pen, "Advice", NULL);
    for (size_t i = 0; i < rows; i++) {
        const struct bp_advice *advice = &analysis->advice[i];
        bp_put(pen, BP_DIM, "\n%3zu. ", i + 1);
        bp_put(pen, BP_BOLD, "%s", advice->title);
        bp_put(pen, BP_PLAIN, "\n     ");
        bp_put_place(pen, advice->place);
        bp_put(pen, BP_PLAIN, "\n");
        bp_put_source(pen, 5, advice->place);
        bp_put_paragraph(pen, 5, BP_PLAIN, "", advice->action);
        bp_put_paragraph(pen, 5, BP_GREEN, "saves: ", advice->saving);
    }
    put_rest(pen, analysis->advice_count, rows);
}

void bp_write_text_report(FILE *out, const struct bp_analysis *analysis,
                          const struct bp_view_options *options)
{
    struct bp_pen pen = {out, analysis->profile, options->colour, options->full_stacks};
    bp_put_overview(&pen, analysis);
    if (analysis->notes.count)
        bp_put(&pen, BP_PLAIN, "\n");
    bp_put_notes(&pen, &analysis->notes);
    put_findings(&pen, "Findings", NULL, &analysis->findings, options);
    put_findings(&pen, "Hints", "not findings: only debug information can confirm them",
                 &analysis->hints, options);
    if (analysis->options.grouping != BP_GROUP_BY_LITERAL)
        bp_put_hot_spots(&pen, analysis,
                         bp_rows_shown(options, DEFAULT_ROWS, analysis->hot_spots.count));
    bp_put_literals(&pen, analysis, bp_rows_shown(options, DEFAULT_ROWS, analysis->literals.count));
    put_advice(&pen, analysis, bp_rows_shown(options, DEFAULT_ROWS, analysis->advice_count));
    bp_put_memory(&pen, analysis, bp_rows_shown(options, DEFAULT_ROWS / 2, SIZE_MAX));
    bp_put_reachable(&pen, analysis,
                     bp_rows_shown(options, DEFAULT_ROWS, analysis->reachable.count));
}
