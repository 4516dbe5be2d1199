// Included by the part of a generated program that is built without -fblocks.
#include "tests/differential/programs/common.h"

#include <inttypes.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>

enum { FULL_TANK = 300, MOST_THREADS = 8 };

struct log {
    FILE *text; // NULL for stdout
    u64 serials;
    int fuel;
    jmp_buf *landing;
    u64 jumped;
};

// Threads that take turns share one log.
static struct log shared_log;
__thread struct log *own_log; // not static: gold misplaces that, in a library that gcc did not optimise

static struct log *current_log(void) { return own_log ? own_log : &shared_log; }

void note(const char *what, u64 first, u64 second) {
    FILE *text = current_log()->text;
    fprintf(text ? text : stdout, "%s %" PRIx64 " %" PRIx64 "\n", what, first, second);
}

u64 next_serial(void) { return ++current_log()->serials; }
void refuel(void) { current_log()->fuel = FULL_TANK; }

int spend(int fuel) {
    if (current_log()->fuel < fuel) return 0;
    current_log()->fuel -= fuel;
    return 1;
}

void run_action(const void *action) { INVOKE(void (*)(const void *), action)(action); }

static void *start_action(void *action) {
    run_action(action);
    return NULL;
}

void run_on_thread(const void *action) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, start_action, (void *)action)) abort();
    pthread_join(thread, NULL);
}

struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    const void *step;
    u64 hash;
    int rounds;
    char *text;
    size_t text_size;
};

static void *work(void *argument) {
    struct worker *worker = (struct worker *)argument;
    struct log log = {open_memstream(&worker->text, &worker->text_size), worker->hash << 32};
    own_log = &log;
    refuel();
    pthread_barrier_wait(worker->start);
    for (int round = 0; round < worker->rounds; round++) {
        void *copy = _Block_copy(worker->step);
        retain_as_swift_does(copy);
        worker->hash = INVOKE(u64 (*)(const void *, u64), copy)(copy, worker->hash);
        _Block_release(copy);
    }
    fclose(log.text);
    return NULL;
}

// The first copy is made here: the stock runtimes go wrong when two threads make it at once.
void run_side_by_side(const void *step, int threads, int rounds) {
    OWNED void *copy = _Block_copy(step);
    struct worker workers[MOST_THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, threads);
    for (int i = 0; i < threads; i++) {
        workers[i] = (struct worker){0, &start, copy, i + 1u, rounds};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i])) abort();
    }
    for (int i = 0; i < threads; i++) {
        pthread_join(workers[i].thread, NULL);
        fputs(workers[i].text, stdout);
        free(workers[i].text);
        note("worker", i, workers[i].hash);
    }
    pthread_barrier_destroy(&start);
    note_header(copy);
}

u64 run_until_jump(const void *action) {
    jmp_buf landing, *outer = current_log()->landing;
    current_log()->landing = &landing;
    if (!setjmp(landing)) run_action(action);
    current_log()->landing = outer;
    return current_log()->jumped;
}

void jump_out(u64 value) {
    current_log()->jumped = value;
    longjmp(*current_log()->landing, 1);
}

void keep_in(void **slot, const void *block) {
    void *old = *slot;
    *slot = _Block_copy(block);
    _Block_release(old);
}

// The stock runtimes disagree on `isa` and on the low half of the flags, so those are left out.
void note_header(const void *block) {
    const struct header *header = (const struct header *)block;
    note("flags and size", (u32)header->flags >> 16, header->descriptor->size);
    note("reserved", (u32)header->reserved, 0);
}

// DispatchWorkItem calls swift_retain on a heap block, and no swift_release follows.
void retain_as_swift_does(const void *block) {
    u64 *counts = (u64 *)block + 1, seen = __atomic_load_n(counts, __ATOMIC_RELAXED);
    if (!(seen & ON_HEAP)) return;
    while (!__atomic_compare_exchange_n(counts, &seen, seen + (2ull << 32), 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}
