// Calls blocks of each kind with every register set and the stack painted, and counts what has
// changed by the time that the invoke function starts, and by the time that it has returned.
#include <Block_private.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { PAINTED = 16384, PAINT = 0xa5, GENERAL = 14, VECTOR_WORDS = 32 };

struct state {
    unsigned long general[GENERAL], vector[VECTOR_WORDS];
    unsigned char stack[PAINTED];
} given, seen, left;

void call_with_given(void *block);
static void note_state(void *block) __asm__("note_state");

#define REGISTERS "rax, rbx, rcx, rdx, rsi, rbp, r8, r9, r10, r11, r12, r13, r14, r15"
#define VECTORS "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
__asm__(".text\n"
        ".macro note_all into, depth\n"
        ".set at, 0\n"
        ".irp r, " REGISTERS "\n mov %\\r, \\into + at(%rip); .set at, at + 8\n .endr\n"
        ".irp n, " VECTORS "\n movups %xmm\\n, \\into + at(%rip); .set at, at + 16\n .endr\n"
        "lea -\\depth(%rsp), %rsi; lea \\into + at(%rip), %rdi; mov $16384, %ecx; rep movsb\n"
        "mov \\into + 2 * 8(%rip), %rcx; mov \\into + 4 * 8(%rip), %rsi\n"
        ".endm\n"
        "call_with_given: .cfi_startproc\n"
        ".irp r, rbx, rbp, r12, r13, r14, r15, rdi\n"
        "push %\\r; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %\\r, 0\n"
        ".endr\n"
        "lea -16392(%rsp), %rdi; mov $16384, %ecx; mov $0xa5, %al; rep stosb\n"
        "mov (%rsp), %rdi\n"
        ".set at, 0\n"
        ".irp r, " REGISTERS "\n mov given + at(%rip), %\\r; .set at, at + 8\n .endr\n"
        ".irp n, " VECTORS "\n movups given + at(%rip), %xmm\\n; .set at, at + 16\n .endr\n"
        "call *16(%rdi)\n"
        "mov given + 9 * 8(%rip), %r11\n" // which no caller may rely on
        "note_all left, 16392\n"
        ".irp r, rdi, r15, r14, r13, r12, rbp, rbx\n"
        "pop %\\r; .cfi_adjust_cfa_offset -8\n"
        ".endr\n"
        "ret; .cfi_endproc\n"
        "note_state: .cfi_startproc\n"
        "note_all seen, 16384\n"
        "ret; .cfi_endproc\n");

struct literal {
    void *isa;
    int flags, reserved;
    void (*invoke)(void *);
    const struct Block_descriptor_1 *descriptor;
    void *capture;
};

static const struct Block_descriptor_1 descriptor = {0, sizeof(struct literal)};
static struct literal global = {_NSConcreteGlobalBlock, BLOCK_IS_GLOBAL, 0, note_state, &descriptor};
static int calls, changes;

static void *try_often(void *block)
{
    for (int round = 0; round < 100; round++, calls++) {
        call_with_given(block);
        for (size_t i = 0; i < sizeof given; i++)
            changes += ((char *)&given)[i] != ((char *)&seen)[i] ||
                       ((char *)&given)[i] != ((char *)&left)[i];
    }
    return NULL;
}

static void try_on_two_threads(void *block)
{
    pthread_t thread;
    try_often(block);
    pthread_create(&thread, NULL, try_often, block);
    pthread_join(thread, NULL);
}

int main(void)
{
    for (size_t i = 0; i < sizeof given; i++)
        ((unsigned char *)&given)[i] = i < offsetof(struct state, stack) ? i * 7 + 1 : PAINT;
    struct literal stack = {_NSConcreteStackBlock, 0, 0, note_state, &descriptor};
    struct literal lending = {_NSConcreteStackBlock, 0, 0, note_state, &descriptor, &stack};
    void *released = _Block_copy(&stack);
    void *blocks[] = {&global, &stack, _Block_copy(&stack), _Block_copy(&lending), released};
    _Block_release(released);
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        try_on_two_threads(blocks[i]);
    printf("%d calls, %d changes\n", calls, changes);
}
