/* analyzer/live/top_table.h: one reading of a watch, as text. */
#pragma once
#include "analyzer/live/watch.h"
#include "analyzer/views/pen.h"

enum bp_top_order {
    BP_TOP_BY_COPIES,
    BP_TOP_BY_BYTES,
    BP_TOP_BY_LIVE,
    BP_TOP_BY_GROWTH,
    BP_TOP_BY_WAIT,
    BP_TOP_BY_RUN
};
extern const char *const bp_top_order_names[]; /* ends with NULL; no two start alike */

enum { BP_TOP_OTHER_LINES = 6 }; /* the most that are printed besides the rows */

struct bp_top_layout {
    enum bp_top_order order;
    size_t rows, width; /* the most of each */
};

/* Sorts the watch's spots and prints the first. Those that are growing are kept in view. */
void bp_put_top_table(const struct bp_pen *pen, struct bp_watch *watch,
                      const struct bp_top_layout *layout);
