/* preload/arch/code.h: reading and redirecting machine code. Each processor's folder implements it.
 * Call exclusively, except to load. */
#pragma once
#include "preload/common/module.h"

bool bp_decoder_load(void);
bool bp_decoder_is_loaded(void);

/* Calls `visit` with each place in `code` that may be an operand referring to `target`. */
void bp_code_each_reference(struct bp_range code, uintptr_t target,
                            void (*visit)(uintptr_t place, void *), void *argument);

/* The function around an address, or an empty range. */
typedef struct bp_range bp_function_finder(uintptr_t address);

/* Where an instruction holds an address, other than as the target of a branch. */
struct bp_operand {
    uintptr_t place, value;
    enum {
        BP_OPERAND_RELATIVE,
        BP_OPERAND_ABSOLUTE, /* or it is a number that looks like one */
        BP_OPERAND_UNREAD,   /* or it is no operand: the code around it cannot be read */
    } kind;
};

struct bp_operand_search {
    struct bp_range values;
    bool (*is_wanted)(uintptr_t value);
    bp_function_finder *function_at;
    void (*visit)(const struct bp_operand *operand, void *argument);
    void *argument;
};

void bp_code_each_operand(struct bp_range code, const struct bp_operand_search *wanted);

/* An instruction that cannot hold the new address jumps to code that does. That needs this many
 * bytes of `room`, which may be none. Prepare it before the stubs become executable. */
extern BP_HIDDEN const size_t bp_operand_room;
void bp_operand_prepare(const struct bp_operand *operand, uintptr_t value, uintptr_t room);

/* The code must be writable, and both `value` and `room` within a jump of it. */
void bp_operand_set(const struct bp_operand *operand, uintptr_t value, uintptr_t room);

/* PROT_EXEC, with whatever else the loader gave the module's code. */
int bp_code_protection(const struct bp_loaded_module *module);

/* Blanks what libunwind may not know of the unwind `rules`, in a word read at `address`. */
uintptr_t bp_without_unknown_rules(uintptr_t word, uintptr_t address, struct bp_range rules);

/* A place in a function's own frame, or else behind a pointer that is known only by its number. */
enum { BP_SLOT_NONE, BP_SLOT_SP, BP_SLOT_FP, BP_SLOT_OTHER, BP_SLOT_ELSEWHERE };
struct bp_frame_slot {
    uint32_t base;
    int32_t offset;
};

struct bp_code_visitor {
    /* The function puts `value`, an address in its module or a word loaded from one, in a register
     * or in memory. */
    void (*constant)(uintptr_t value, uintptr_t pc, void *argument);
    /* It stores such a value. */
    void (*store)(struct bp_frame_slot slot, uintptr_t value, uintptr_t pc, void *argument);
    /* It takes the address of a part of its frame. */
    void (*address)(struct bp_frame_slot slot, void *argument);
    void *argument;
};

/* Follows constants through the instructions in address order, without regard to branches. */
void bp_code_visit(const struct bp_loaded_module *module, struct bp_range function,
                   const struct bp_code_visitor *visitor);

struct bp_frame_layout {
    size_t saved;     /* at the top: the return address and saved registers */
    size_t variables; /* below those, unless the frame grows later */
};

/* From the function's first instructions. */
struct bp_frame_layout bp_code_frame_layout(struct bp_range function);

/* The function, past any PLT stub, that the instruction before `return_address` calls by its
 * address; or 0. Needed only where there is a link register. */
uintptr_t bp_function_called_before(uintptr_t return_address);

struct bp_detour {
    struct bp_range function;
    void (*replacement)(void);
    uintptr_t *resume; /* set to code that does what the function did, or stays 0 if unsafe */
};

/* Diverts each function that the module has, at its entry. No thread may be running in them.
 * Returns the mapping that holds the stubs. */
struct bp_range bp_code_detour(const struct bp_loaded_module *module,
                               const struct bp_detour *detours, size_t count,
                               bp_function_finder *function_at);

/* Leads the module's own exit_group system calls to `replacement`. */
void bp_code_divert_exits(const struct bp_loaded_module *module, void (*replacement)(int status));
