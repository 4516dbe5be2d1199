#include "runtime/core/count.h"

#include <errno.h>
#include <sys/mman.h>

enum { COUNTER_BITS = 10, PROBES = 8, FULL_REFERENCES = BLOCKS_FULL_COUNT / BLOCKS_ONE_REFERENCE };

/* A counter stays with its address for good, so finding one needs no lock. */
struct counter {
    uintptr_t key; /* the address inverted, lest a leak checker take it for a reference */
    size_t references;
};

struct table {
    struct counter counters[1 << COUNTER_BITS];
    struct table *next;
};

static struct table *first_table;

static struct table *add_table(struct table **link)
{
    int host_errno = errno;
    struct table *winner = NULL, *table = mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (table != MAP_FAILED && !__atomic_compare_exchange_n(link, &winner, table, false,
                                                            __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        munmap(table, sizeof *table);
    errno = host_errno;
    return __atomic_load_n(link, __ATOMIC_ACQUIRE);
}

/* NULL if there was no memory for one. The count then sticks, and the object is never freed. */
static size_t *counter_for(const int32_t *flags, bool may_add)
{
    uintptr_t key = ~(uintptr_t)flags, hash = key;
    for (struct table **link = &first_table, *table;; link = &table->next) {
        table = __atomic_load_n(link, __ATOMIC_ACQUIRE);
        if (!table && !(may_add && (table = add_table(link))))
            return NULL;
        for (int probe = 0; probe < PROBES; probe++) {
            hash *= 0x9e3779b97f4a7c15;
            struct counter *counter = &table->counters[hash >> (64 - COUNTER_BITS)];
            uintptr_t seen = __atomic_load_n(&counter->key, __ATOMIC_ACQUIRE);
            if (!seen && !may_add)
                return NULL;
            if ((!seen && __atomic_compare_exchange_n(&counter->key, &seen, key, false,
                                                      __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) ||
                seen == key)
                return &counter->references;
        }
    }
}

/* Before the flags fill, so that whoever finds them full finds the counter set. A counter that
 * was set in vain is still right for the next time. */
static void prepare_counter(const int32_t *flags)
{
    size_t *counter = counter_for(flags, true), unused = 0;
    if (counter)
        __atomic_compare_exchange_n(counter, &unused, FULL_REFERENCES, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE);
}

static bool count_up_when_full(const int32_t *flags)
{
    size_t *counter = counter_for(flags, false);
    size_t seen = counter ? __atomic_load_n(counter, __ATOMIC_RELAXED) : 0;
    while (seen && !__atomic_compare_exchange_n(counter, &seen, seen + 1, true, __ATOMIC_ACQ_REL,
                                                __ATOMIC_RELAXED)) {
    }
    return !counter || seen;
}

bool blocks_count_up_slowly(int32_t *flags, bool unless_dying)
{
    int32_t seen = __atomic_load_n(flags, __ATOMIC_ACQUIRE);
    do {
        if (unless_dying && seen & BLOCK_DEALLOCATING)
            return false;
        if ((seen & BLOCK_REFCOUNT_MASK) == BLOCKS_FULL_COUNT)
            return count_up_when_full(flags);
        if ((seen & BLOCK_REFCOUNT_MASK) == BLOCKS_FULL_COUNT - BLOCKS_ONE_REFERENCE)
            prepare_counter(flags);
    } while (!blocks_atomic_replace32(flags, &seen, seen + BLOCKS_ONE_REFERENCE));
    return true;
}

void *blocks_retain_slowly(void *object, int32_t *flags)
{
    blocks_count_up_slowly(flags, false);
    return object;
}

static bool count_down_when_full(int32_t *flags)
{
    size_t *counter = counter_for(flags, false);
    int32_t seen = __atomic_load_n(flags, __ATOMIC_RELAXED);
    if (!counter || seen & BLOCK_DEALLOCATING || __atomic_sub_fetch(counter, 1, __ATOMIC_ACQ_REL))
        return false;
    __atomic_store_n(flags, (seen & ~BLOCK_REFCOUNT_MASK) | BLOCK_DEALLOCATING, __ATOMIC_RELAXED);
    return true;
}

bool blocks_count_down_slowly(int32_t *flags)
{
    enum blocks_countdown result;
    while ((result = blocks_try_count_down(flags, true)) == BLOCKS_NOT_COUNTED)
        if ((__atomic_load_n(flags, __ATOMIC_ACQUIRE) & BLOCK_REFCOUNT_MASK) == BLOCKS_FULL_COUNT)
            return count_down_when_full(flags);
    return result == BLOCKS_WAS_LAST;
}

size_t blocks_count(const int32_t *flags)
{
    int32_t bits = __atomic_load_n(flags, __ATOMIC_ACQUIRE) & BLOCK_REFCOUNT_MASK;
    const size_t *counter = bits == BLOCKS_FULL_COUNT ? counter_for(flags, false) : NULL;
    return counter ? __atomic_load_n(counter, __ATOMIC_RELAXED)
                   : (size_t)bits / BLOCKS_ONE_REFERENCE;
}
