/* preload/arch/x86_64/writer.h: puts machine code where it will run. */
#pragma once
#include "preload/common/hints.h"
#include <string.h>

struct bp_code_writer {
    uint8_t *at;
    bool failed; /* something was out of reach */
};

#define BP_PUT(writer, ...)                                                                        \
    bp_put_code(writer, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static inline void bp_put_code(struct bp_code_writer *writer, const void *bytes, size_t size)
{
    writer->at = mempcpy(writer->at, bytes, size);
}

/* Sets the operand at `place`, in the instruction that was just put. */
static inline void bp_set_distance(struct bp_code_writer *writer, uint8_t *place, uintptr_t target)
{
    intptr_t distance = (intptr_t)(target - (uintptr_t)writer->at);
    int32_t narrow = (int32_t)distance;
    writer->failed |= narrow != distance;
    memcpy(place, &narrow, sizeof narrow);
}

static inline void bp_put_distance(struct bp_code_writer *writer, uintptr_t target)
{
    writer->at += sizeof(int32_t);
    bp_set_distance(writer, writer->at - sizeof(int32_t), target);
}

static inline void bp_put_jump(struct bp_code_writer *writer, uintptr_t target)
{
    BP_PUT(writer, 0xe9);
    bp_put_distance(writer, target);
}

static inline void bp_put_far_jump(struct bp_code_writer *writer, void (*target)(void))
{
    BP_PUT(writer, 0xff, 0x25, 0, 0, 0, 0); /* jmp *0(%rip) */
    bp_put_code(writer, &target, sizeof target);
}
