/* preload/graph/tickets.h: finds abandoned owners that are in no cycle. A ticket, such as a
 * notification observer's token, cancels a handler but does not point to it. Its owner is abandoned
 * if only a closure in a library's table keeps that owner alive. */
#pragma once
#include "preload/graph/mark.h"

/* What it records then counts as reached by none. */
void bp_record_tickets(struct bp_graph *graph, const struct bp_marks *marks, uint32_t verdict);
