/* analyzer/analysis/blame/transport.h: shares out each row's units among the columns, for the
 * greatest total gain. This is the transportation problem, solved by successive best paths.
 * Equal inputs give equal results. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { BP_TRANSPORT_MAX = 72 }; /* rows, and columns */

struct bp_transport {
    size_t rows, columns;
    int64_t supply[BP_TRANSPORT_MAX];             /* of each row */
    int64_t demand[BP_TRANSPORT_MAX];             /* of each column; the two sums are equal */
    int gain[BP_TRANSPORT_MAX][BP_TRANSPORT_MAX]; /* of one unit, by row and column */
    int64_t flow[BP_TRANSPORT_MAX][BP_TRANSPORT_MAX];
};

/* Fills in `flow`. */
void bp_transport_solve(struct bp_transport *problem);

/* How much gain a solved problem loses if one unit of its last row moves between two columns, and
 * the other rows make way as best they can. INT_MAX if they cannot. */
int bp_transport_regret(const struct bp_transport *problem, size_t from, size_t to);
