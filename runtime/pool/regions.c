#include "runtime/pool/regions.h"

#include "runtime/pool/span_list.h"

enum {
    SPANS_PER_REGION = 32,
    REGION_SIZE = SPANS_PER_REGION * POOL_SPAN_SIZE, /* one huge page */
    MOST_IDLE_SPANS = 8,
    /* Purging part of a huge page splits it, so its spans wait for the rest to empty. */
    MOST_IDLE_SPANS_OF_HUGE_PAGES = MOST_IDLE_SPANS + SPANS_PER_REGION,
};

/* The profiler reads a dead block to explain its late use, so there the memory stays mapped. */
#ifdef BLOCKS_OBSERVED
static const bool keep_regions_mapped = true;
#else
static const bool keep_regions_mapped = false;
#endif

/* A region is known by the record of its first span. */
static struct {
    struct pool_span *idle;  /* empty, resident and still of their class; the newest first */
    struct pool_span *blank; /* empty and not resident, in regions that are open */
    struct pool_span *closed_regions;
    size_t idle_count, spans_in_use, open_regions, most_open_regions;
} supply;

static struct pool_span *region_of(const struct pool_span *span)
{
    return pool_span_at(span->start - (uintptr_t)span->start % REGION_SIZE);
}

/* Page faults are most of a burst's cost, and a huge page needs only one. It can also leave 2 MiB
 * resident and unused, so it is only for a pool that is large, and has been larger before. */
static bool huge_page_pays(void)
{
    return supply.open_regions > 1 && supply.open_regions < supply.most_open_regions;
}

static struct pool_span *find_closed_region(void)
{
    struct pool_span *region = supply.closed_regions;
    if (region) {
        pool_unlink_span(&supply.closed_regions, region);
        return region;
    }
    char *start = pool_map_spans(REGION_SIZE, REGION_SIZE);
    return start ? pool_span_at(start) : NULL;
}

static void open_region(void)
{
    struct pool_span *region = find_closed_region();
    if (!region)
        return;
    if (++supply.open_regions > supply.most_open_regions)
        supply.most_open_regions = supply.open_regions;
    region->region_is_huge_page = huge_page_pays();
    if (region->region_is_huge_page)
        pool_back_with_huge_page(region->start, REGION_SIZE);
    /* The first span is used last. Allocators keep rounded addresses, which a leak scan would take
     * for pointers to a block at a region's very start. */
    for (size_t i = SPANS_PER_REGION; i > 0; i--)
        pool_link_span(&supply.blank, region + i % SPANS_PER_REGION);
}

static void unlink_empty_span(struct pool_span *span)
{
    pool_unlink_span(span->idle ? &supply.idle : &supply.blank, span);
    supply.idle_count -= span->idle;
    span->idle = false;
}

static void close_region(struct pool_span *region)
{
    for (size_t i = 0; i < SPANS_PER_REGION; i++)
        unlink_empty_span(region + i);
    supply.open_regions--;
    if (keep_regions_mapped) {
        pool_purge_spans(region->start, REGION_SIZE);
        pool_link_span(&supply.closed_regions, region);
    } else {
        pool_unmap_spans(region->start, REGION_SIZE);
    }
}

/* An idle span holds old slots, so only its own class can use it until it is purged. */
static struct pool_span *find_idle_span(size_t size_class)
{
    struct pool_span *span = supply.idle;
    while (span && pool_class_at(span->start) != size_class)
        span = span->next;
    return span;
}

static void purge_idle_span(struct pool_span *span)
{
    unlink_empty_span(span);
    pool_purge_spans(span->start, POOL_SPAN_SIZE);
    pool_link_span(&supply.blank, span);
}

static struct pool_span *find_blank_span(void)
{
    if (!supply.blank)
        open_region();
    if (!supply.blank && supply.idle)
        purge_idle_span(supply.idle);
    return supply.blank;
}

struct pool_span *pool_acquire_span(size_t size_class)
{
    struct pool_span *span = find_idle_span(size_class);
    if (!span)
        span = find_blank_span();
    if (!span)
        return NULL;
    unlink_empty_span(span);
    region_of(span)->region_spans_in_use++;
    supply.spans_in_use++;
    pool_assign_span(span->start, size_class, span->start, pool_class_size(size_class));
    return span;
}

static bool has_waited_too_long(const struct pool_span *oldest)
{
    bool in_huge_page = region_of(oldest)->region_is_huge_page;
    return supply.idle_count > (in_huge_page ? MOST_IDLE_SPANS_OF_HUGE_PAGES : MOST_IDLE_SPANS);
}

static void purge_oldest_idle_spans(void)
{
    struct pool_span *oldest = supply.idle;
    while (oldest && oldest->next)
        oldest = oldest->next;
    while (oldest && has_waited_too_long(oldest)) {
        struct pool_span *newer = oldest->previous;
        purge_idle_span(oldest);
        oldest = newer;
    }
}

void pool_retire_span(struct pool_span *span)
{
    span->free_slots = NULL;
    span->carved = 0;
    span->idle = true;
    pool_link_span(&supply.idle, span);
    supply.idle_count++;

    /* An empty region stays open if nothing else could serve the next small swing. */
    struct pool_span *region = region_of(span);
    supply.spans_in_use--;
    size_t spans_elsewhere = (supply.open_regions - 1) * SPANS_PER_REGION;
    if (--region->region_spans_in_use == 0 &&
        supply.spans_in_use + MOST_IDLE_SPANS <= spans_elsewhere)
        close_region(region);
    else
        purge_oldest_idle_spans();
}
