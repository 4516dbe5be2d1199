/* tests/differential/foreign.h: writes functions for the part that is built without -fblocks, and
 * declares them in the header. Each of these returns the name of what it wrote. */
#pragma once
#include "tests/differential/draft.h"

/* u64 NAME(const void *block, u64 seed): calls a block through its header. */
const char *write_foreign_caller(struct draft *draft, const struct signature *signature);

/* u64 NAME(const void *user, const void *held, u64 seed): builds a block by hand, which may capture
 * the block `held`, and returns what the block `user` returns when it is given that one. */
const char *write_lender(struct draft *draft, const struct signature *signature);

/* u64 NAME(u64): a small ordinary function. NAME_address() returns its address, and
 * u64 NAME_loop(u64 seed, int rounds) calls it with as many values alive as there are registers. */
const char *write_leaf(struct draft *draft);
