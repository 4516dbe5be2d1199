/* The stubs of return_stub.h, and what they call. They change r11 and the flags, which no caller
 * may rely on after a call through a pointer. */
#include "preload/arch/x86_64/scratch.inc"

/* An unwind table cannot name an address, so each stub starts with a mark and with the distance to
 * its target. */
#define MARK 0x7a, 0x0f, 0x0b, 0x5b

#define PC 16
#define CFA_EXPRESSION 0x10
#define PUSH_STUB 0x70 + PC, 0, 0x09, 256 - BP_RETURN_STUB_SIZE, 0x1a /* pc, rounded down */
#define PUSH_SLOT 0x77, 0x78                                          /* rsp - 8 */
#define PUSH_MARK 0x0d, MARK
#define PUSH_EIGHT 0x38
#define LOAD 0x06
#define MINUS 0x1c
#define TIMES 0x1e
#define PLUS 0x22
#define EQUAL 0x29

/* A stub's frame is empty, and libgcc would take it for its caller's when that catches an
 * exception. So the personality routine puts the real address back in the slot. An unwinder may then
 * read `pc` from there: without the mark, the slot is where the caller's address lies. */
FUNCTION bp_return_stubs
    .cfi_personality 0x1b, bp_hook_unwind
    .cfi_def_cfa %rsp, 0
    .cfi_escape CFA_EXPRESSION, PC, 33, \
        PUSH_STUB, PUSH_STUB, PUSH_EIGHT, PLUS, LOAD, PLUS, PUSH_SLOT, MINUS, \
        PUSH_STUB, LOAD, PUSH_MARK, EQUAL, TIMES, PUSH_SLOT, PLUS
    .set index, 0
    .rept BP_RETURN_STUBS
1:  .byte MARK, 0, 0, 0, 0
    .quad bp_return_targets + 8 * index - 1b
    call bp_return_entry
    .balign BP_RETURN_STUB_SIZE, 0xcc
    .set index, index + 1
    .endr
END bp_return_stubs

/* The stub's call has filled the slot again, so this can return through it. */
FUNCTION bp_return_entry
    mov (%rsp), %r11
    and $-BP_RETURN_STUB_SIZE, %r11
    add 8(%r11), %r11
    mov (%r11), %r11
    mov %r11, (%rsp)
    FIND_SCRATCH
    cmpb $0, SCRATCH(SCRATCH_IS_BUSY)
    jne 1f
    movb $1, SCRATCH(SCRATCH_IS_BUSY)
    MOVE_REGISTERS save
    mov %rsp, %r9
    KEEP_STACK
    mov %rsp, %rdi
    mov %rsp, %rax
    CALL_BELOW %r9, %rax, 0, bp_hook_return
    FIND_SCRATCH
    PUT_BACK_STACK
    MOVE_REGISTERS restore
    movb $0, SCRATCH(SCRATCH_IS_BUSY)
1:  ret
END bp_return_entry
