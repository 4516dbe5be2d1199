#include "analyzer/symbols/arch/decoders.h"

#include "preload/arch/aarch64/flow.h"

static struct bp_a64_code code_of(const struct bp_code_segment *segment)
{
    return (struct bp_a64_code){segment->range, (uintptr_t)segment->bytes - segment->range.start};
}

/* The fixed address that the branch's register was loaded from, or 0. */
static uint64_t slot_of(const struct bp_a64_code *code, uint64_t branch)
{
    uint64_t address = bp_a64_load_for_branch(code, branch);
    struct bp_a64_instruction load = bp_a64_at(code, address);
    struct bp_a64_instruction page = bp_a64_at(code, bp_a64_last_write(code, address, load.base));
    return address && page.kind == BP_A64_PAGE_ADDRESS ? page.target + (uint64_t)load.offset : 0;
}

static struct bp_decoded decode(const struct bp_code_segment *segment, uint64_t address)
{
    struct bp_a64_code code = code_of(segment);
    struct bp_a64_instruction instruction = bp_a64_at(&code, address);
    enum bp_a64_kind kind = instruction.kind;
    struct bp_decoded decoded = {.size = kind ? BP_A64_SIZE : 0,
                                 .is_jump =
                                     bp_a64_is_direct_jump(kind) || kind == BP_A64_JUMP_REGISTER,
                                 .branch.kind = BP_BRANCH_UNKNOWN};
    if (bp_a64_is_direct_jump(kind) || kind == BP_A64_CALL)
        decoded.branch = (struct bp_branch){BP_BRANCH_DIRECT, .target = instruction.target};
    else if ((kind == BP_A64_JUMP_REGISTER || kind == BP_A64_CALL_REGISTER) &&
             !(decoded.slot = slot_of(&code, address)) &&
             bp_a64_branches_through(&code, address, BP_INVOKE_OFFSET))
        decoded.branch.kind = BP_BRANCH_INVOKE;
    return decoded;
}

static struct bp_branch call_before(const struct bp_code_segment *segment, uint64_t return_address)
{
    struct bp_decoded call = decode(segment, return_address - BP_A64_SIZE);
    return call.is_jump ? (struct bp_branch){.kind = BP_BRANCH_UNKNOWN} : call.branch;
}

/* adrp, ldr and add; a landing pad may come before those, and a check of a signature after. */
static uint64_t stub_jump(const struct bp_code_segment *segment, uint64_t address)
{
    enum { LONGEST = 5 };
    struct bp_a64_code code = code_of(segment);
    address += bp_a64_is_landing_pad(bp_a64_at(&code, address).word) ? BP_A64_SIZE : 0;
    if (bp_a64_at(&code, address).kind != BP_A64_PAGE_ADDRESS)
        return 0;
    for (int count = 0; count < LONGEST; count++, address += BP_A64_SIZE) {
        enum bp_a64_kind kind = bp_a64_at(&code, address).kind;
        if (kind >= BP_A64_JUMP)
            return kind == BP_A64_JUMP_REGISTER ? address : 0;
    }
    return 0;
}

struct mention {
    uint64_t function, address;
};

static void note_sum(uint64_t address, enum bp_a64_kind kind, uint64_t value, void *argument)
{
    struct mention *mention = argument;
    if (kind == BP_A64_ADD && value == mention->function && !mention->address)
        mention->address = address;
}

static uint64_t find_mention(const struct bp_code_segment *segment, struct bp_range range,
                             uint64_t function)
{
    struct bp_a64_code code = code_of(segment);
    struct mention mention = {function, 0};
    for (uint64_t at = bp_round_up(range.start, BP_A64_SIZE); at < range.end && !mention.address;
         at += BP_A64_SIZE) {
        struct bp_a64_instruction next = bp_a64_at(&code, at);
        if (next.kind == BP_A64_ADDRESS && next.target == function)
            return at;
        if (next.kind == BP_A64_PAGE_ADDRESS && function - next.target < BP_A64_PAGE)
            bp_a64_each_completion(&code, at, note_sum, &mention);
    }
    return mention.address;
}

const struct bp_decoder bp_aarch64_decoder = {EM_AARCH64, {R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT},
                                              decode,     call_before,
                                              stub_jump,  find_mention};
