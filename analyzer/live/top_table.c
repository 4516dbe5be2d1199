#include "analyzer/live/top_table.h"

#include "analyzer/base/array.h"
#include "analyzer/base/text.h"

#include <inttypes.h>
#include <math.h>

const char *const bp_top_order_names[] = {"copies", "bytes", "live", "growth", "wait", "run", NULL};

static double amount(const struct bp_watched_spot *row, enum bp_top_order order)
{
    const double amounts[] = {
        [BP_TOP_BY_COPIES] = row->rates.copies,
        [BP_TOP_BY_BYTES] = row->rates.bytes,
        [BP_TOP_BY_LIVE] = (double)row->spot->counts.live_bytes,
        [BP_TOP_BY_GROWTH] = row->rates.live_blocks,
        [BP_TOP_BY_WAIT] = row->wait_each_us,
        [BP_TOP_BY_RUN] = row->rates.run_us,
    };
    return amounts[order];
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct bp_watched_spot *a = left, *b = right;
    enum bp_top_order order = *(const enum bp_top_order *)context;
    int by_amount = BP_COMPARE(amount(b, order), amount(a, order));
    return by_amount ? by_amount : BP_COMPARE(a->spot, b->spot);
}

static struct bp_phrase trend(double rate)
{
    struct bp_phrase phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "%s%s", llround(rate) > 0 ? "+" : "",
               bp_number(llround(rate)).text);
    return phrase;
}

static struct bp_phrase time_or_dash(double microseconds)
{
    return microseconds > 0 ? bp_elapsed(microseconds) : (struct bp_phrase){"-"};
}

static void put_summary(const struct bp_pen *pen, const struct bp_watch *watch)
{
    const struct bp_process *first = &watch->profile->processes[0];
    const struct bp_counts *totals = &watch->analysis->totals;
    size_t others = watch->profile->process_count - 1;
    bp_put(pen, BP_BOLD, "%s (pid %" PRId64 ")", first->name, first->pid);
    if (others)
        bp_put(pen, BP_PLAIN, " and %s", bp_counted((int64_t)others, "more process").text);
    bp_put(pen, BP_PLAIN, ", running for %s", bp_duration(watch->analysis->duration_us).text);
    if (watch->analysis->findings.count)
        bp_put(pen, BP_RED, ", %s: take a snapshot",
               bp_counted((int64_t)watch->analysis->findings.count, "finding").text);
    bp_put(pen, BP_PLAIN, "\nCopied  %s (%s/s), %s (%s/s)\n",
           bp_counted(totals->copies, "block").text, bp_number(llround(watch->rates.copies)).text,
           bp_bytes(totals->bytes).text, bp_bytes(llround(watch->rates.bytes)).text);
    bp_put(pen, BP_PLAIN, "Live    %s (%s/s), %s\n\n",
           bp_counted(totals->live_blocks, "block").text, trend(watch->rates.live_blocks).text,
           bp_bytes(totals->live_bytes).text);
}

enum { NARROW = 100 };

static const struct column {
    const char *heading;
    int width;
    enum { ALWAYS, BYTES, TIME } topic;
} columns[] = {{"copies/s", 11, ALWAYS}, {"bytes/s", 10, BYTES},    {"live", 10, ALWAYS},
               {"live/s", 8, ALWAYS},    {"live bytes", 10, BYTES}, {"wait", 8, TIME},
               {"run/s", 8, TIME}};

/* A narrow screen has room for either bytes or times, besides the place. */
static bool is_shown(const struct column *column, const struct bp_top_layout *layout)
{
    bool by_time = layout->order == BP_TOP_BY_WAIT || layout->order == BP_TOP_BY_RUN;
    return layout->width >= NARROW || column->topic != (by_time ? BYTES : TIME);
}

static void put_headings(const struct bp_pen *pen, const struct bp_top_layout *layout)
{
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        if (is_shown(&columns[i], layout))
            bp_put(pen, BP_BOLD, "%*s ", columns[i].width, columns[i].heading);
    }
    bp_put(pen, BP_BOLD, " where\n");
}

static void put_row(const struct bp_pen *pen, const struct bp_top_layout *layout,
                    const struct bp_watched_spot *row)
{
    const struct bp_counts *counts = &row->spot->counts;
    const struct bp_phrase cells[G_N_ELEMENTS(columns)] = {
        bp_number(llround(row->rates.copies)), bp_bytes(llround(row->rates.bytes)),
        bp_number(counts->live_blocks),        trend(row->rates.live_blocks),
        bp_bytes(counts->live_bytes),          time_or_dash(row->wait_each_us),
        time_or_dash(row->rates.run_us)};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        if (is_shown(&columns[i], layout))
            bp_put(pen, BP_PLAIN, "%*s ", columns[i].width, cells[i].text);
    }
    bp_put(pen, BP_PLAIN, " ");
    if (row->growing)
        bp_put(pen, BP_RED, "GROWING ");
    bp_put_place(pen, row->spot->place);
    bp_put(pen, BP_PLAIN, "\n");
}

void bp_put_top_table(const struct bp_pen *pen, struct bp_watch *watch,
                      const struct bp_top_layout *layout)
{
    BP_SORT(watch->spots, watch->spot_count, compare_rows, &layout->order);
    put_summary(pen, watch);
    put_headings(pen, layout);
    size_t growing = 0, shown = 0;
    for (size_t i = 0; i < watch->spot_count; i++)
        growing += watch->spots[i].growing;
    for (size_t i = 0; i < watch->spot_count && shown < layout->rows; i++) {
        growing -= watch->spots[i].growing;
        if (watch->spots[i].growing || shown + growing < layout->rows) {
            put_row(pen, layout, &watch->spots[i]);
            shown++;
        }
    }
    if (shown < watch->spot_count)
        bp_put(pen, BP_DIM, "and %s more\n", bp_number((int64_t)(watch->spot_count - shown)).text);
}
