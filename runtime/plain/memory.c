#include "runtime/plain/memory.h"

#include "runtime/plain/checkers.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

BLOCKS_THREAD_LOCAL struct pool_cache *blocks_ready_cache;

/* Stays set after the thread's exit, so that later destructors leave no cache behind. */
static BLOCKS_THREAD_LOCAL bool cache_was_made;

static pthread_once_t process_set_up = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool exit_key_is_valid;

/* For a thread that has no cache, or is in the middle of using it. Out of line, so that only these
 * rare calls need stack for a whole cache. */
__attribute__((noinline)) static void *take_uncached(size_t size, size_t alignment)
{
    struct pool_cache cache = {0};
    void *slot = pool_take(&cache, size, alignment);
    pool_flush(&cache);
    return slot;
}

__attribute__((noinline)) static void give_uncached(void *slot)
{
    struct pool_cache cache = {0};
    pool_give(&cache, slot);
    pool_flush(&cache);
}

static void discard_cache(void *cache)
{
    blocks_borrow_cache();
    pool_flush(cache);
    give_uncached(cache);
}

static void set_up_process(void)
{
    pthread_atfork(pool_before_fork, pool_after_fork, pool_after_fork);
    __atomic_store_n(&exit_key_is_valid, pthread_key_create(&exit_key, discard_cache) == 0,
                     __ATOMIC_RELAXED);
}

/* Early, because the first copy may come from a signal handler or a fork handler. */
__attribute__((constructor)) static void set_up_on_load(void)
{
    pthread_once(&process_set_up, set_up_process);
}

/* A plugin that holds the static archive can be unloaded before its threads exit. */
__attribute__((destructor)) static void forget_threads_on_unload(void)
{
    if (__atomic_exchange_n(&exit_key_is_valid, false, __ATOMIC_RELAXED))
        pthread_key_delete(exit_key);
}

static struct pool_cache *make_cache(void)
{
    set_up_on_load();
    if (!__atomic_load_n(&exit_key_is_valid, __ATOMIC_RELAXED))
        return NULL;
    struct pool_cache *cache = take_uncached(sizeof *cache, BLOCKS_MIN_ALIGNMENT);
    if (!cache)
        return NULL;
    memset(cache, 0, sizeof *cache);
    if (pthread_setspecific(exit_key, cache) == 0)
        return cache;
    give_uncached(cache);
    return NULL;
}

static struct pool_cache *borrow_or_make_cache(void)
{
    if (cache_was_made)
        return blocks_borrow_cache();
    cache_was_made = true;
    blocks_signal_fence();
    int host_errno = errno;
    struct pool_cache *cache = make_cache();
    errno = host_errno;
    return cache;
}

static void *allocate_checked(size_t size, size_t alignment)
{
    int host_errno = errno;
    void *object = NULL;
    if (alignment <= _Alignof(max_align_t))
        object = malloc(size);
    else if (posix_memalign(&object, alignment, size) != 0)
        object = NULL;
    errno = host_errno;
    return object;
}

void *blocks_allocate_slowly(size_t size, size_t alignment)
{
    if (blocks_memory_is_checked())
        return allocate_checked(size, alignment);
    struct pool_cache *cache = borrow_or_make_cache();
    if (!cache)
        return take_uncached(size, alignment);
    void *object = pool_take(cache, size, alignment);
    blocks_return_cache(cache);
    return object;
}

void blocks_free_slowly(void *object)
{
    if (blocks_memory_is_checked()) {
        free(object);
        return;
    }
    struct pool_cache *cache = borrow_or_make_cache();
    if (!cache) {
        give_uncached(object);
        return;
    }
    pool_give(cache, object);
    blocks_return_cache(cache);
}
