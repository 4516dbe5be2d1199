// Each of four threads loses 64 blocks, whose only pointers lie in freed chunks of every kind, and
// keeps others in live chunks of every kind. With an argument it then waits to be examined.
#include <Block.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum { THREADS = 4, LOST = 64, KEPT = 6, FILLERS = 700, PAST_LINKS = 4 };

// Dangling, so that a freed chunk which is taken for a live one hides its leak.
static void **volatile freed[THREADS][LOST];
static void **volatile kept[THREADS][KEPT];
static void *volatile others[THREADS][LOST + FILLERS];
static pthread_barrier_t all_done;

static NOINLINE void lose_into(void **slot, long value) {
    *(void *volatile *)slot = Block_copy(^{ return value; });
}

static NOINLINE void keep_in(void **slot, long value) {
    *(void *volatile *)slot = Block_copy(^{ return -value; });
}

// More of one size than a thread's cache takes, so that the rest go to fast or small bins.
static size_t lost_size(int i) {
    return i < 24 ? 56 : i < 48 ? 264 : i < 56 ? 1032 : i < 62 ? 2000 + 700 * (i - 56) : 100000;
}

static NOINLINE void fill_heap(long thread) {
    static const size_t sizes[KEPT] = {24, 56, 1032, 5000, 1 << 20, 3 << 20};
    // One thread outgrows its arena's first heap.
    for (int i = 0; thread == 1 && i < FILLERS; i++)
        others[thread][LOST + i] = malloc(100000);
    for (int i = 0; i < KEPT; i++) {
        void **holder = kept[thread][i] = i % 2 ? memalign(256, sizes[i]) : malloc(sizes[i]);
        keep_in(holder, i);
        keep_in(holder + malloc_usable_size(holder) / sizeof *holder - 1, i);
    }
    for (int i = 0; i < LOST; i++) {
        freed[thread][i] = malloc(lost_size(i));
        others[thread][i] = malloc(lost_size(i));
        lose_into(freed[thread][i] + PAST_LINKS, i);
    }
    pthread_barrier_wait(&all_done); // or a thread that shares the arena would reuse the chunks
    for (int i = 0; i < LOST; i++)
        free(freed[thread][i]);
}

static NOINLINE void wipe_stack(void) {
    volatile char below[16384];
    for (size_t i = 0; i < sizeof below; i++)
        below[i] = 0;
}

static void *work(void *thread) {
    fill_heap((long)thread);
    wipe_stack();
    pthread_barrier_wait(&all_done);
    while (thread)
        pause();
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t handle;
    pthread_barrier_init(&all_done, NULL, THREADS);
    for (long thread = 1; thread < THREADS; thread++)
        pthread_create(&handle, NULL, work, (void *)thread);
    work(NULL);
    if (argc > 1 && creat(argv[1], 0644) >= 0)
        sleep(60);
    return 0;
}
