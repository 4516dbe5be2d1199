/* analyzer/symbols/arch/decoders.h: what branches.c needs to know of each processor. */
#pragma once
#include "analyzer/symbols/arch/branches.h"
#include "preload/common/hints.h"

enum { BP_INVOKE_OFFSET = 16 };

/* An executable segment. */
struct bp_code_segment {
    struct bp_range range;
    const uint8_t *bytes;
};

struct bp_decoded {
    size_t size; /* 0 if it cannot be decoded */
    bool is_jump;
    struct bp_branch branch;
    uint64_t slot; /* that a branch of unknown kind goes through, if that is at a fixed address */
};

/* Each function is given the segment that holds the instruction which it is asked about. */
struct bp_decoder {
    unsigned machine;
    unsigned import_relocations[2];
    struct bp_decoded (*decode)(const struct bp_code_segment *, uint64_t address);
    /* The call that returns there. Of unknown kind if there is none. */
    struct bp_branch (*call_before)(const struct bp_code_segment *, uint64_t return_address);
    /* Where the jump is, if the code at `address` is a PLT stub. */
    uint64_t (*stub_jump)(const struct bp_code_segment *, uint64_t address);
    /* An instruction in `range` that puts the function's address in a register, or 0. */
    uint64_t (*find_mention)(const struct bp_code_segment *, struct bp_range range,
                             uint64_t function);
};

extern const struct bp_decoder bp_x86_64_decoder, bp_aarch64_decoder;
