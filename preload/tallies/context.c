#include "preload/tallies/context.h"
#include "preload/base/liberty.h"
#include "preload/base/memory.h"
#include "preload/tallies/balance.h"
#include "preload/tallies/recording.h"
#include <string.h>
#include <unistd.h>

enum { HEIRS_TRIED = 4 };

BP_THREAD_LOCAL struct bp_context *bp_own_context;

static struct bp_context *contexts, *first_leaving, **last_leaving = &first_leaving;
static uint32_t last_id;
static uint64_t last_epoch;

static void queue_leaving(struct bp_context *context)
{
    context->next_leaving = NULL;
    *last_leaving = context;
    last_leaving = &context->next_leaving;
}

static struct bp_context *take_from_ended_thread(void)
{
    for (int tries = 0; first_leaving && tries < HEIRS_TRIED; tries++) {
        struct bp_context *context = first_leaving;
        if (!(first_leaving = context->next_leaving))
            last_leaving = &first_leaving;
        if (!bp_thread_id_exists(context->thread))
            return context;
        queue_leaving(context);
    }
    return NULL;
}

static struct bp_context *new_context(void)
{
    struct bp_context *context = bp_memory_map(sizeof *context);
    if (context) {
        context->next = contexts;
        contexts = context;
    }
    return context;
}

static struct bp_context *adopt_context(void)
{
    struct bp_context *context = take_from_ended_thread();
    if (!context && !(context = new_context()))
        return NULL;
    if (memcmp(&context->stack, &bp_own_stack, sizeof bp_own_stack) != 0)
        bp_stack_cache_forget_shapes(&context->stacks);
    memset(context->throttles, 0, sizeof context->throttles);
    memset(context->runners, 0, sizeof context->runners);
    context->timing.run_count = 0;
    context->stack = bp_own_stack;
    context->is_leaving = false;
    context->inner = NULL;
    context->generation += BP_GENERATION_STEP;
    bp_threads_expect_leave();
    return context;
}

/* After a fork every record is the parent's. A new id marks its objects as another's, too. */
static void join_state(struct bp_context *context)
{
    context->state = bp_header;
    context->id = ++last_id;
    context->balance = (struct bp_balance){0};
    bp_map_free(&context->timing.buckets);
}

static void prepare(void *result)
{
    bp_process_ensure_recording();
    struct bp_context **place = &bp_own_context;
    while (*place && (*place)->ready == BP_BUSY)
        place = &(*place)->inner;
    struct bp_context *context = *place ? *place : adopt_context();
    *(struct bp_context **)result = *place = context;
    if (!context) {
        bp_add(bp_header->dropped, 1);
        return;
    }
    if (context->state != bp_header)
        join_state(context);
    if (context->epoch != bp_fork_page.epoch)
        bp_stack_cache_forget_all(&context->stacks);
    context->thread = gettid();
    context->epoch = bp_fork_page.epoch;
    context->ready = BP_BUSY;
}

struct bp_context *bp_context_enter_slowly(void)
{
    struct bp_context *context = bp_own_context;
    while (context && context->ready == BP_BUSY)
        context = context->inner;
    if (bp_context_try(context))
        return context;
    if (!bp_process_may_record()) {
        bp_poke(bp_header->dropped, bp_peek(bp_header->dropped) + 1);
        return NULL;
    }
    bp_exclusively(prepare, &context);
    return context;
}

static void mark_leaving(void *unused)
{
    (void)unused;
    for (struct bp_context *context = bp_own_context; context; context = context->inner) {
        if (context->epoch == bp_fork_page.epoch)
            bp_balance_share(&context->balance);
        if (!context->is_leaving)
            queue_leaving(context);
        context->is_leaving = true;
        context->thread = gettid();
    }
}

void bp_context_expect_end(void)
{
    if (bp_own_context && bp_may_count())
        bp_exclusively(mark_leaving, NULL);
}

const struct bp_context *bp_context_with_maker(uint16_t maker)
{
    const struct bp_context *context = contexts;
    while (context && context->id != maker)
        context = context->next;
    return context;
}

/* The other threads may have been in the middle of anything, so their contexts are abandoned. */
void bp_contexts_keep_only_own(void)
{
    contexts = bp_own_context;
    for (struct bp_context *context = contexts; context; context = context->inner)
        context->next = context->inner;
    first_leaving = NULL;
    last_leaving = &first_leaving;
}

void bp_contexts_forget_addresses(void)
{
    bp_store(bp_fork_page.epoch, ++last_epoch);
}
