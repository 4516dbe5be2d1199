/* analyzer/symbols/arch/branches.h: where the calls and jumps in a binary's code lead.
 * It goes by the binary's machine, not its own, and finds no branches in one that it does not know.
 */
#pragma once
#include <gelf.h>
#include <stdbool.h>

enum bp_branch_kind {
    BP_BRANCH_DIRECT, /* to `target` */
    BP_BRANCH_IMPORT, /* through the GOT, to the symbol `name` */
    BP_BRANCH_INVOKE, /* through the word where a block keeps its function */
    BP_BRANCH_UNKNOWN,
};

struct bp_branch {
    enum bp_branch_kind kind;
    uint64_t address, target;
    const char *name;
};

struct bp_machine_code;

/* `program` may be NULL, and must outlive the result. */
struct bp_machine_code *bp_machine_code_new(Elf *program);
void bp_machine_code_free(struct bp_machine_code *code);

/* The call that returns there. Of unknown kind if there is none, or it goes through the GOT. */
struct bp_branch bp_call_before(const struct bp_machine_code *code, uint64_t return_address);

/* The symbol that the code at `address` jumps straight to, as a PLT stub does; or NULL. */
const char *bp_stub_import(const struct bp_machine_code *code, uint64_t address);

/* The jumps that may leave the function at [start, end), as an array to be freed with g_free().
 * Code that cannot be decoded counts as an unknown one. */
struct bp_branch *bp_function_exits(const struct bp_machine_code *code, uint64_t start,
                                    uint64_t end, size_t *count);

/* An instruction near the function that puts its address in a register; 0 if there is none. */
uint64_t bp_find_mention(const struct bp_machine_code *code, uint64_t function);
