/* preload/arch/aarch64/flow.h: follows a register from one instruction to another. A64 takes two
 * instructions to make an address, or to branch through memory. It runs on any processor. */
#pragma once
#include "preload/arch/aarch64/instruction.h"

/* Follows the branches from the page address that is made at `address`, and visits each addition or
 * load that completes it. Returns whether there were any. */
typedef void bp_a64_completion(uint64_t address, enum bp_a64_kind kind, uint64_t value, void *);
bool bp_a64_each_completion(const struct bp_a64_code *code, uint64_t address,
                            bp_a64_completion *visit, void *argument);

/* The instruction, shortly before `address`, that last wrote to a register; or 0. */
uint64_t bp_a64_last_write(const struct bp_a64_code *code, uint64_t address, unsigned number);

/* The address of the load, shortly before, that gave the branch at `address` its register; or 0. */
uint64_t bp_a64_load_for_branch(const struct bp_a64_code *code, uint64_t address);

/* Whether that load is from `offset` bytes into an object. */
bool bp_a64_branches_through(const struct bp_a64_code *code, uint64_t address, int32_t offset);
