#include "preload/arch/aarch64/flow.h"

enum { MOST_PATHS = 128, MOST_STEPS = 1 << 14, MOST_STEPS_BACK = 15 };

struct paths {
    uint64_t starts[MOST_PATHS];
    size_t count;
};

static bool has_path(const struct paths *paths, uint64_t start)
{
    for (size_t i = 0; i < paths->count; i++)
        if (paths->starts[i] == start)
            return true;
    return false;
}

static void add_path(struct paths *paths, uint64_t start)
{
    if (paths->count < MOST_PATHS && !has_path(paths, start))
        paths->starts[paths->count++] = start;
}

bool bp_a64_each_completion(const struct bp_a64_code *code, uint64_t address,
                            bp_a64_completion *visit, void *argument)
{
    struct bp_a64_instruction page = bp_a64_at(code, address);
    struct paths paths;
    paths.count = 0;
    add_path(&paths, address + BP_A64_SIZE);
    bool found = false;
    for (size_t path = 0, steps = 0; path < paths.count && page.result != BP_A64_NONE; path++) {
        for (uint64_t at = paths.starts[path]; steps++ < MOST_STEPS; at += BP_A64_SIZE) {
            struct bp_a64_instruction next = bp_a64_at(code, at);
            if (next.base == page.result && (next.kind == BP_A64_ADD || next.kind == BP_A64_LOAD)) {
                visit(at, next.kind, page.target + (uint64_t)next.offset, argument);
                found = true;
            }
            if (bp_a64_is_direct_jump(next.kind))
                add_path(&paths, next.target);
            if (next.kind == BP_A64_JUMP_IF)
                add_path(&paths, at + BP_A64_SIZE);
            if (!next.kind || (next.kind >= BP_A64_JUMP && !bp_a64_is_call(next.kind)) ||
                bp_a64_writes(&next, page.result))
                break;
        }
    }
    return found;
}

uint64_t bp_a64_last_write(const struct bp_a64_code *code, uint64_t address, unsigned number)
{
    for (int steps = 0; steps < MOST_STEPS_BACK && number != BP_A64_NONE; steps++) {
        struct bp_a64_instruction earlier = bp_a64_at(code, address -= BP_A64_SIZE);
        if (bp_a64_writes(&earlier, number))
            return address;
    }
    return 0;
}

/* A tail call to a landing pad has to go through x16 or x17, so the word may be moved there. */
uint64_t bp_a64_load_for_branch(const struct bp_a64_code *code, uint64_t address)
{
    struct bp_a64_instruction source = bp_a64_at(code, address);
    unsigned wanted;
    do {
        wanted = source.base;
        address = bp_a64_last_write(code, address, wanted);
        source = bp_a64_at(code, address);
    } while (address && source.kind == BP_A64_MOVE);
    return source.kind == BP_A64_LOAD && source.data[0] == wanted ? address : 0;
}

bool bp_a64_branches_through(const struct bp_a64_code *code, uint64_t address, int32_t offset)
{
    address = bp_a64_load_for_branch(code, address);
    struct bp_a64_instruction load = bp_a64_at(code, address);
    return address && load.base < BP_A64_FP && load.offset == offset;
}
