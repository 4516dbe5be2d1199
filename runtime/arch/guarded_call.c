#include "runtime/arch/guarded_call.h"

#include <unwind.h>

BLOCKS_HIDDEN _Unwind_Reason_Code blocks_personality(int version, _Unwind_Action actions);

/* The unwinder passes more arguments, which only its own functions could make use of. */
__attribute__((used)) _Unwind_Reason_Code blocks_personality(int version, _Unwind_Action actions)
{
    (void)version;
    if (actions & _UA_CLEANUP_PHASE)
        blocks_guarded_call_unwound();
    return _URC_CONTINUE_UNWIND;
}

#if defined(__x86_64__)
#define CALL_THIRD_ARGUMENT                                                                        \
    "push %rax\n"                                                                                  \
    ".cfi_adjust_cfa_offset 8\n"                                                                   \
    "call *%rdx\n"                                                                                 \
    "pop %rax\n"                                                                                   \
    ".cfi_adjust_cfa_offset -8\n"                                                                  \
    "ret\n"
#elif defined(__aarch64__)
#define CALL_THIRD_ARGUMENT                                                                        \
    "stp x29, x30, [sp, #-16]!\n"                                                                  \
    ".cfi_def_cfa_offset 16\n"                                                                     \
    ".cfi_offset x29, -16\n"                                                                       \
    ".cfi_offset x30, -8\n"                                                                        \
    "mov x29, sp\n"                                                                                \
    "blr x2\n"                                                                                     \
    "ldp x29, x30, [sp], #16\n"                                                                    \
    ".cfi_def_cfa_offset 0\n"                                                                      \
    ".cfi_restore x29\n"                                                                           \
    ".cfi_restore x30\n"                                                                           \
    "ret\n"
#else
#error "blocks_guarded_call has not been written for this processor"
#endif

/* 0x1b is DW_EH_PE_pcrel | DW_EH_PE_sdata4, which needs no relocation at load time. */
__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".globl blocks_guarded_call\n"
        ".hidden blocks_guarded_call\n"
        ".type blocks_guarded_call, %function\n"
        "blocks_guarded_call:\n"
        ".cfi_startproc\n"
        ".cfi_personality 0x1b, blocks_personality\n" CALL_THIRD_ARGUMENT ".cfi_endproc\n"
        ".size blocks_guarded_call, . - blocks_guarded_call\n"
        ".popsection\n");
