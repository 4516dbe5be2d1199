/* The promises of runtime/pool.h. */
#include "runtime/pool.h"
#include "tests/support/support.h"

#include <errno.h>

static struct pool_cache cache, other_cache;

Test(pool, each_size_gets_the_smallest_class_that_fits)
{
    for (size_t size = 1; size <= POOL_COARSE_LIMIT; size++) {
        size_t size_class = pool_class_for(size - 1), alignment = size & -size;
        size_t below = size_class > POOL_FIRST_CLASS ? pool_class_size(size_class - 1) : 0;
        if (size <= below || size > pool_class_size(size_class) ||
            pool_class_size(size_class) % alignment != 0)
            cr_assert_fail("size %zu got class %zu", size, size_class);
    }
    cr_expect_eq(pool_class_for(POOL_COARSE_LIMIT), POOL_HUGE_CLASS);
}

Test(pool, interior_pointers_give_their_slots_size)
{
    for (size_t size = 1; size < 1 << 20; size = size * 3 / 2 + 1) {
        char *slot = pool_take(&cache, size, 16);
        cr_assert(pool_owns(slot) && pool_owns(slot + size - 1));
        cr_expect_geq(pool_slot_size(slot + size - 1), size);
    }
}

Test(pool, owns_no_other_address)
{
    pool_take(&cache, 48, 16);
    const void *others[] = {NULL, &cache, others, scratch_printf("heap"), (void *)UINTPTR_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        cr_expect_not(pool_owns(others[i]));
}

Test(pool, impossible_size_gives_null_and_keeps_errno)
{
    errno = EINTR;
    void *beyond_addresses = pool_take(&cache, SIZE_MAX, 16);
    void *beyond_memory = pool_take(&cache, (size_t)1 << 47, 16);
    int errno_after = errno;
    cr_expect(!beyond_addresses && !beyond_memory);
    cr_expect_eq(errno_after, EINTR);
}

Test(pool, free_slot_keeps_all_but_its_first_word)
{
    char *slot = pool_take(&cache, 64, 16), expected[64];
    memset(expected, 'x', sizeof expected);
    memcpy(slot, expected, sizeof expected);
    pool_give(&other_cache, slot);
    pool_flush(&other_cache);
    cr_expect_arr_eq(slot + 8, expected, 56);
}

Test(pool, works_while_its_own_thread_holds_the_lock)
{
    void *earlier = pool_take(&cache, 48, 16);
    pool_flush(&cache);
    pool_before_fork();
    void *slot = pool_take(&other_cache, 48, 16);
    bool usable = slot && pool_slot_size(slot) >= 48;
    if (slot)
        pool_give(&other_cache, slot);
    pool_give(&other_cache, earlier);
    pool_flush(&other_cache);
    pool_after_fork();
    cr_expect(usable);
    cr_expect_eq(pool_take(&cache, 48, 16), earlier, "a postponed slot was lost");
}

enum { SLOTS = 20000 };

/* Slots in use hold their own address in their last word. */
static void **mark_of(void *slot)
{
    return (void **)((char *)slot + pool_slot_size(slot)) - 1;
}

static void *slots[SLOTS];
static size_t marked, covered;

static const void *read_own(struct pool_walk *walk, uintptr_t address, size_t size)
{
    (void)walk, (void)size;
    return (const void *)address;
}

static void count_marked(struct pool_walk *walk, uintptr_t address, size_t slot_size)
{
    (void)walk;
    void *slot = (void *)address;
    marked += slot_size == pool_slot_size(slot) && *mark_of(slot) == slot;
}

static void count_covered(struct pool_walk *walk, uintptr_t start, size_t size)
{
    (void)walk;
    for (size_t i = 0; i < SLOTS; i++)
        covered += (uintptr_t)slots[i] - start < size;
}

static void replace_slot(void **slot, size_t size, struct pool_cache *giver)
{
    if (*slot) {
        *mark_of(*slot) = NULL;
        pool_give(giver, *slot);
    }
    *slot = pool_take(&cache, size, 16);
    if (*mark_of(*slot))
        cr_assert_fail("a slot of %zu bytes is in use, or holds another class's bytes", size);
    memset(*slot, 0xff, size);
    *mark_of(*slot) = *slot;
}

/* The sizes drift, so spans empty and are used again for other classes. */
Test(pool, walks_find_every_slot_in_use_after_random_traffic)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (size_t round = 0; round < 8; round++) {
        for (size_t i = 0; i < SLOTS; i++) {
            size_t size = 32 + round % 3 * 200 + g_rand_int_range(dice, 0, i % 500 ? 64 : 90000);
            replace_slot(&slots[i * (round % 2 ? 7919 : 1) % SLOTS], size,
                         g_rand_boolean(dice) ? &cache : &other_cache);
        }
        marked = covered = 0;
        pool_walk(&pool_signpost, &(struct pool_walk){read_own, count_marked, count_covered});
        cr_assert(marked == SLOTS && covered == SLOTS, "%zu marked, %zu covered", marked, covered);
    }
}
