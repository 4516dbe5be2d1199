/* preload/arch/values.h: what a function's instructions are known to load and store. This is the
 * part of bp_code_visit that does not depend on the processor. */
#pragma once
#include "preload/arch/code.h"

/* A constant, an address in the frame, or neither. */
struct bp_value {
    uintptr_t constant;
    struct bp_frame_slot slot;
};

struct bp_values {
    const struct bp_loaded_module *module;
    const struct bp_code_visitor *visitor;
    struct bp_value stores[64]; /* so that a spilled constant is known again */
    size_t store_count;
    uint32_t unknown_pointers;
};

struct bp_value bp_value_load(const struct bp_values *values, struct bp_value address);
void bp_value_store(struct bp_values *values, struct bp_value address, struct bp_value value,
                    uintptr_t pc);

/* These tell the visitor of a value, if it is of that sort. */
void bp_visit_constant(const struct bp_values *values, struct bp_value value, uintptr_t pc);
void bp_visit_address(const struct bp_values *values, struct bp_value value);

static inline struct bp_frame_slot bp_unknown_pointer(struct bp_values *values)
{
    return (struct bp_frame_slot){BP_SLOT_ELSEWHERE + values->unknown_pointers++, 0};
}
