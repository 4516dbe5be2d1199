#include "analyzer/base/progress.h"

#include "analyzer/base/output.h"
#include "analyzer/base/text.h"

enum { FIRST_DELAY_US = 1000000, REDRAW_US = 100000 };

static int64_t next_draw_us;
static bool drawn;

void bp_progress(const char *activity, size_t done, size_t total)
{
    int64_t now = g_get_monotonic_time();
    if (!next_draw_us)
        next_draw_us = now + FIRST_DELAY_US;
    if (now < next_draw_us)
        return;
    next_draw_us = now + REDRAW_US;
    if (!bp_is_capable_terminal(stderr))
        return;
    fprintf(stderr, "\r\033[Kblockprof: %s, %s of %s", activity, bp_number((int64_t)done).text,
            bp_number((int64_t)total).text);
    drawn = true;
}

void bp_progress_end(void)
{
    if (drawn)
        fputs("\r\033[K", stderr);
    drawn = false;
    next_draw_us = 0;
}
