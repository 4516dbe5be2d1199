/* runtime/pool/span_list.h: doubly linked lists of spans. A span is on at most one. */
#pragma once

#include "runtime/pool/span_map.h"

static inline void pool_link_span(struct pool_span **list, struct pool_span *span)
{
    span->previous = NULL;
    span->next = *list;
    if (span->next)
        span->next->previous = span;
    *list = span;
}

static inline void pool_unlink_span(struct pool_span **list, struct pool_span *span)
{
    if (span->next)
        span->next->previous = span->previous;
    *(span->previous ? &span->previous->next : list) = span->next;
}
