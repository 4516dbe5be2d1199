/* preload/tallies/catalog.h: gives each module, frame, stack, literal and site one record.
 * Call exclusively. Each returns 0 when there is no room for the record. */
#pragma once
#include "preload/host/modules.h"
#include "preload/stacks/stack_cache.h"
#include "preload/tallies/state_file.h"

struct bp_site_key {
    enum bp_site_kind kind;
    bp_ref stack, literal, parent;
    uint64_t size;
    struct bp_hops_record queued_from;
};

/* Adds the record, as bp_record_add does, unless one of this type has the key. */
bp_ref bp_catalog_record(enum bp_record_type type, uint64_t key, const void *contents, size_t size,
                         const char *text);

bp_ref bp_catalog_module(struct bp_loaded_module *module);
bp_ref bp_catalog_frame(uintptr_t pc);

/* Leaves out the profiler's own frames. */
bp_ref bp_catalog_stack(const struct bp_backtrace *trace);

/* Also 0 when the block's header makes no sense. */
bp_ref bp_catalog_literal(const void *block);
void bp_catalog_unguarded(const struct bp_guard *guard);
bool bp_header_is_plausible(const void *block);
bp_ref bp_catalog_site(const struct bp_site_key *key);

void bp_catalog_forget_addresses(struct bp_range unloaded);
void bp_catalog_forget_all(void);
