#include "preload/objects/quarantine.h"

enum { STEP = 16 * 1024, MOST_FOR_THREAD = 512 * 1024, MOST_FOR_PROCESS = 4 << 20 };

static void grow(struct bp_quarantine *quarantine)
{
    static size_t granted; /* beyond each thread's first step */
    bool may_grow = !quarantine->allowance || (quarantine->allowance < MOST_FOR_THREAD &&
                                               bp_add(granted, STEP) <= MOST_FOR_PROCESS);
    quarantine->allowance += may_grow ? STEP : 0;
    quarantine->is_full_grown = !may_grow;
}

void bp_quarantine_trim(struct bp_context *context)
{
    struct bp_quarantine *quarantine = &context->quarantine;
    while (quarantine->bytes > quarantine->allowance && !quarantine->is_full_grown)
        grow(quarantine);
    while (quarantine->bytes > quarantine->allowance && quarantine->oldest != quarantine->newest)
        bp_quarantine_evict(context);
}
