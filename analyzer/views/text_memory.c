#include "analyzer/views/text_memory.h"

#include "analyzer/base/array.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"
#include "analyzer/views/text_findings.h"

enum { PATH_INDENT = 12, CHART_COLUMNS = 60, FEWEST_SAMPLES = 3, SHORTEST_CHART_US = 10000 };

/* Each column is the highest level that held at any time within it. */
static void put_chart(const struct bp_pen *pen, const struct bp_process *process, int64_t start_us)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    int64_t end_us = process->timeline[process->sample_count - 1].us, level = 0, highest = 1;
    for (size_t i = 0; i < process->sample_count; i++)
        highest = MAX(highest, process->timeline[i].bytes);
    bp_put(pen, BP_DIM, "  %s ", start_us ? bp_duration(start_us).text : "0");
    for (size_t column = 1, next = 0; column <= CHART_COLUMNS; column++) {
        double column_end_us = (double)end_us * (double)column / CHART_COLUMNS;
        int64_t top = level;
        for (; next < process->sample_count && (double)process->timeline[next].us <= column_end_us;
             next++) {
            level = process->timeline[next].bytes;
            top = MAX(top, level);
        }
        size_t height = (size_t)((double)top / (double)highest * (G_N_ELEMENTS(bars) - 1) + 0.5);
        bp_put(pen, BP_CYAN, "%s", bars[height]);
    }
    bp_put(pen, BP_DIM, " %s", bp_duration(start_us + end_us).text);
    bp_put(pen, BP_PLAIN, "\n");
}

static void put_row(const struct bp_pen *pen, int64_t blocks, int64_t bytes)
{
    bp_put(pen, BP_PLAIN, "  %16s  %10s  ", bp_counted(blocks, "block").text, bp_bytes(bytes).text);
}

static int most_at_peak_first(const void *left, const void *right, void *spots)
{
    const struct bp_hot_spot *items = spots;
    return BP_COMPARE(items[*(const size_t *)right].counts.at_peak_bytes,
                      items[*(const size_t *)left].counts.at_peak_bytes);
}

static void put_alive_at_peak(const struct bp_pen *pen, const struct bp_analysis *analysis,
                              size_t rows)
{
    const struct bp_hot_spots *spots = &analysis->hot_spots;
    g_autofree size_t *order = NULL;
    size_t count = 0;
    for (size_t i = 0; i < spots->count; i++) {
        if (spots->items[i].counts.at_peak_bytes)
            *BP_APPEND(order, count) = i;
    }
    BP_SORT(order, count, most_at_peak_first, spots->items);
    if (count)
        bp_put(pen, BP_PLAIN, "  alive at %s peak:\n",
               analysis->profile->process_count > 1 ? "each process's" : "the");
    for (size_t i = 0; i < MIN(count, rows); i++) {
        const struct bp_hot_spot *spot = &spots->items[order[i]];
        put_row(pen, spot->counts.at_peak_blocks, spot->counts.at_peak_bytes);
        if (analysis->options.grouping == BP_GROUP_BY_LITERAL)
            bp_put(pen, BP_PLAIN, "%s", bp_literal_name(pen->profile, spot->literal));
        else
            bp_put_place(pen, spot->place);
        bp_put(pen, BP_PLAIN, "\n");
    }
}

void bp_put_memory(const struct bp_pen *pen, const struct bp_analysis *analysis, size_t rows)
{
    const struct bp_process *process = analysis->highest;
    if (process->peak_blocks < 2)
        return;
    int64_t start_us = process->started_us - analysis->started_us;
    g_autofree char *remark = g_strdup_printf("%s peaked at %s after %s", process->name,
                                              bp_bytes(process->peak_bytes).text,
                                              bp_duration(start_us + process->peak_us).text);
    bp_put_heading(pen, "Live bytes", remark);
    bp_put(pen, BP_PLAIN, "\n");
    if (process->sample_count >= FEWEST_SAMPLES && process->duration_us >= SHORTEST_CHART_US)
        put_chart(pen, process, start_us);
    put_alive_at_peak(pen, analysis, rows);
}

void bp_put_reachable(const struct bp_pen *pen, const struct bp_analysis *analysis, size_t rows)
{
    if (!rows)
        return;
    bp_put_heading(pen, "Still reachable", "not leaks; with the memory that only they hold");
    bp_put(pen, BP_PLAIN, "\n");
    for (size_t i = 0; i < rows; i++) {
        const struct bp_finding *entry = &analysis->reachable.items[i];
        put_row(pen, entry->count, entry->retained_bytes);
        bp_put_place(pen, entry->place);
        bp_put(pen, BP_PLAIN, "\n");
        bp_put_paths(pen, entry, PATH_INDENT);
    }
    bp_put_omitted(pen, 2, analysis->reachable.count, rows, "more place");
}
