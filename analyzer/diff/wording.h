/* analyzer/diff/wording.h: changes as people read them, for every view of a diff. */
#pragma once
#include "analyzer/diff/diff.h"

struct bp_phrase bp_share_remark(int64_t old, int64_t new); /* " (+12.5%)", or empty */

struct bp_total_row {
    struct bp_phrase old, new, change; /* the last is "+500 (+12.5%)", "=" or empty */
    int direction;                     /* 1 when it grew, -1 when it shrank */
};
struct bp_total_row bp_total_row(const struct bp_diff *diff, enum bp_measure measure);

/* The change of one measure at a hot spot; empty where either run does not know it. */
struct bp_phrase bp_spot_change_text(const struct bp_diff *diff,
                                     const struct bp_spot_change *change, enum bp_measure measure);

/* "server.c:41, in handle_request", or the literal's name. Free it with g_free(). */
char *bp_spot_change_label(const struct bp_spot_change *change);
