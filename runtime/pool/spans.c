#include "runtime/pool/spans.h"

#include "runtime/pool/lock.h"
#include "runtime/pool/regions.h"
#include "runtime/pool/span_list.h"

/* For each class, the spans that are neither full nor empty. Guarded by the pool's lock. */
static struct pool_span *with_room[POOL_CLASS_COUNT];

/* Slots from callers that could not take the lock. The next holder puts them back. */
static struct pool_link *postponed;

static struct pool_span **list_for(const struct pool_span *span)
{
    return &with_room[pool_class_at(span->start)];
}

static bool is_full(const struct pool_span *span)
{
    return (span->taken + 1) * span->slot_size > POOL_SPAN_SIZE;
}

static struct pool_span *span_with_room(size_t size_class)
{
    if (!with_room[size_class]) {
        struct pool_span *span = pool_acquire_span(size_class);
        if (span)
            pool_link_span(&with_room[size_class], span);
    }
    return with_room[size_class];
}

static size_t take_freed(struct pool_span *span, size_t wanted, struct pool_link **slots)
{
    struct pool_link *last = span->free_slots;
    size_t count = 1;
    for (; count < wanted && last->next; count++)
        last = last->next;
    *slots = span->free_slots;
    span->free_slots = last->next;
    last->next = NULL;
    return count;
}

static size_t carve(struct pool_span *span, size_t wanted, struct pool_link **first)
{
    size_t left = POOL_SPAN_SIZE / span->slot_size - span->carved;
    size_t count = wanted < left ? wanted : left;
    *first = (struct pool_link *)(span->start + span->carved * span->slot_size);
    span->carved += count;
    return count;
}

static void link_carved(struct pool_link *slot, size_t count, size_t slot_size)
{
    for (; count > 1; count--) {
        struct pool_link *next = (struct pool_link *)((char *)slot + slot_size);
        slot->next = next;
        slot = next;
    }
    slot->next = NULL;
}

static bool in_same_span(const void *one, const void *other)
{
    return ((uintptr_t)one ^ (uintptr_t)other) < POOL_SPAN_SIZE;
}

/* Puts back the leading slots that share a span, and returns the rest. */
static struct pool_link *put_back_run(struct pool_link *first)
{
    struct pool_link *last = first;
    size_t count = 1;
    for (; in_same_span(first, last->next); count++)
        last = last->next;
    struct pool_link *rest = last->next;

    struct pool_span *span = pool_span_at(first);
    if (is_full(span))
        pool_link_span(list_for(span), span);
    last->next = span->free_slots;
    span->free_slots = first;
    span->taken -= count;
    if (span->taken == 0) {
        pool_unlink_span(list_for(span), span);
        pool_retire_span(span);
    }
    return rest;
}

static size_t put_back(struct pool_link *slots)
{
    size_t runs = 0;
    for (; slots; runs++)
        slots = put_back_run(slots);
    return runs;
}

static void postpone(struct pool_link *slots)
{
    struct pool_link *last = slots;
    while (last->next)
        last = last->next;
    last->next = __atomic_load_n(&postponed, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&postponed, &last->next, slots, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED)) {
    }
}

static bool enter(void)
{
    if (!pool_lock())
        return false;
    if (__atomic_load_n(&postponed, __ATOMIC_RELAXED))
        put_back(__atomic_exchange_n(&postponed, NULL, __ATOMIC_ACQUIRE));
    return true;
}

size_t pool_spans_take(size_t size_class, size_t wanted, struct pool_link **slots)
{
    if (!enter())
        return 0;
    struct pool_span *span = span_with_room(size_class);
    if (!span) {
        pool_unlock();
        return 0;
    }
    bool carving = !span->free_slots;
    size_t count = carving ? carve(span, wanted, slots) : take_freed(span, wanted, slots);
    span->taken += count;
    if (is_full(span))
        pool_unlink_span(list_for(span), span);
    pool_unlock();
    if (carving) /* outside the lock, because it takes the page faults */
        link_carved(*slots, count, pool_class_size(size_class));
    return count;
}

size_t pool_spans_give(struct pool_link *slots)
{
    if (!slots)
        return 0;
    if (!enter()) {
        postpone(slots);
        return 0;
    }
    size_t runs = put_back(slots);
    pool_unlock();
    return runs - 1;
}
