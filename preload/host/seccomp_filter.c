#include "preload/host/seccomp_filter.h"
#include "preload/arch/cpu.h"
#include "preload/host/files.h"
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#define CALL(name, ...)                                                                            \
    {                                                                                              \
        .nr = SYS_##name, .arch = BP_AUDIT_ARCH, .args = { __VA_ARGS__ }                           \
    }

enum { WRITABLE = PROT_READ | PROT_WRITE, CODE = PROT_READ | PROT_EXEC, SOME_FILE = 99 };

/* Every system call that the profiler makes, with the arguments that filters look at. */
static const struct seccomp_data for_counting[] = {
    CALL(rt_sigprocmask, SIG_SETMASK),
    CALL(rt_sigprocmask, -1), /* see arch/readable.h */
    CALL(futex, 0, FUTEX_WAIT_PRIVATE),
    CALL(futex, 0, FUTEX_WAKE_PRIVATE),
    CALL(mmap, 0, 0, WRITABLE, MAP_PRIVATE | MAP_ANONYMOUS, -1),
    CALL(munmap, 0),
    CALL(mremap, 0, 0, 0, MREMAP_MAYMOVE),
    CALL(madvise, 0, 0, MADV_DONTNEED),
    CALL(madvise, 0, 0, MADV_HUGEPAGE),
    CALL(madvise, 0, 0, MADV_NOHUGEPAGE),
    CALL(madvise, 0, 0, MADV_RANDOM),
    CALL(getpid, 0),
    CALL(gettid, 0),
    CALL(clock_gettime, 0),
};

static const struct seccomp_data for_the_roster[] = {
    CALL(openat, AT_FDCWD, 0, O_RDWR | O_APPEND | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW),
    CALL(writev, SOME_FILE),
    CALL(close, SOME_FILE),
    CALL(getcwd, 0),
    CALL(getpid, 0),
};

static const struct seccomp_data for_the_rest[] = {
    CALL(openat, AT_FDCWD, 0, O_RDONLY | O_CLOEXEC),
    CALL(openat, AT_FDCWD, 0, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC),
    CALL(read, SOME_FILE),
    CALL(pread64, SOME_FILE),
    CALL(write, SOME_FILE),
    CALL(ppoll, 0),
    CALL(fcntl, SOME_FILE, F_GETFD),
    CALL(fstat, SOME_FILE),
    CALL(newfstatat, AT_FDCWD),
    CALL(faccessat2, AT_FDCWD),
    CALL(fallocate, SOME_FILE),
    CALL(getdents64, SOME_FILE),
    BP_PATH_CALLS(CALL),
    CALL(mmap, 0, 0, WRITABLE, MAP_SHARED, SOME_FILE),
    CALL(mprotect, 0, 0, CODE),
    CALL(mprotect, 0, 0, CODE | PROT_WRITE),
    CALL(madvise, 0, 0, MADV_REMOVE),
    CALL(madvise, 0, 0, MADV_WIPEONFORK),
    CALL(rt_sigaction, 0),
    CALL(rt_sigreturn, 0),
    CALL(rt_sigpending, 0),
    CALL(rt_sigtimedwait, 0),
    CALL(rt_tgsigqueueinfo, 0),
    CALL(tgkill, 0),
    CALL(clock_nanosleep, 0),
    CALL(get_robust_list, 0),
    CALL(getppid, 0),
    CALL(prlimit64, 0),
    CALL(msync, 0, 0, MS_ASYNC),
    /* The leak scan looks into pipes and sockets. */
    CALL(ioctl, SOME_FILE, FIONREAD),
    CALL(pipe2, 0, O_CLOEXEC | O_NONBLOCK),
    CALL(tee, SOME_FILE, SOME_FILE),
    CALL(getsockopt, SOME_FILE, SOL_SOCKET),
    CALL(recvfrom, SOME_FILE),
};

static const struct seccomp_data for_a_spare_descriptor = CALL(clone, BP_BORROWING_THREAD);

struct machine {
    uint32_t a, x, memory[BPF_MEMWORDS];
};

static uint32_t load(const struct machine *machine, const struct sock_filter *step,
                     const struct seccomp_data *call)
{
    uint32_t word = step->k;
    if (BPF_MODE(step->code) == BPF_ABS && step->k <= sizeof *call - sizeof word)
        memcpy(&word, (const char *)call + step->k, sizeof word);
    else if (BPF_MODE(step->code) == BPF_MEM)
        word = machine->memory[step->k % BPF_MEMWORDS];
    else if (BPF_MODE(step->code) == BPF_LEN)
        word = sizeof *call;
    return word;
}

static uint32_t calculate(unsigned operation, uint32_t a, uint32_t b)
{
    /* clang-format off */
    switch (operation) {
    case BPF_ADD: return a + b;
    case BPF_SUB: return a - b;
    case BPF_MUL: return a * b;
    case BPF_DIV: return b ? a / b : 0;
    case BPF_AND: return a & b;
    case BPF_OR:  return a | b;
    case BPF_XOR: return a ^ b;
    case BPF_LSH: return a << b % 32;
    case BPF_RSH: return a >> b % 32;
    default:      return -a;
    }
    /* clang-format on */
}

static uint32_t jump_length(const struct sock_filter *step, uint32_t a, uint32_t b)
{
    /* clang-format off */
    switch (BPF_OP(step->code)) {
    case BPF_JEQ:  return a == b ? step->jt : step->jf;
    case BPF_JGT:  return a > b ? step->jt : step->jf;
    case BPF_JGE:  return a >= b ? step->jt : step->jf;
    case BPF_JSET: return a & b ? step->jt : step->jf;
    default:       return step->k;
    }
    /* clang-format on */
}

/* Classic BPF, as in the kernel's Documentation/networking/filter.rst. Jumps only go forward. */
static uint32_t run(const struct sock_fprog *filter, const struct seccomp_data *call)
{
    struct machine machine = {0};
    for (size_t at = 0; at < filter->len; at++) {
        const struct sock_filter *step = &filter->filter[at];
        unsigned class = BPF_CLASS(step->code);
        uint32_t operand = BPF_SRC(step->code) == BPF_X ? machine.x : step->k;
        if (class == BPF_RET)
            return BPF_RVAL(step->code) == BPF_A ? machine.a : step->k;
        if (class == BPF_LD || class == BPF_LDX)
            *(class == BPF_LD ? &machine.a : &machine.x) = load(&machine, step, call);
        else if (class == BPF_ST || class == BPF_STX)
            machine.memory[step->k % BPF_MEMWORDS] = class == BPF_ST ? machine.a : machine.x;
        else if (class == BPF_ALU)
            machine.a = calculate(BPF_OP(step->code), machine.a, operand);
        else if (class == BPF_JMP)
            at += jump_length(step, machine.a, operand);
        else if (BPF_MISCOP(step->code) == BPF_TAX)
            machine.x = machine.a;
        else
            machine.a = machine.x;
    }
    return SECCOMP_RET_KILL_PROCESS;
}

static bool allows(const struct sock_fprog *filter, const struct seccomp_data *calls, size_t count,
                   bool may_fail)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t action = run(filter, &calls[i]) & SECCOMP_RET_ACTION_FULL;
        if (action != SECCOMP_RET_ALLOW && action != SECCOMP_RET_LOG &&
            !(may_fail && action == SECCOMP_RET_ERRNO))
            return false;
    }
    return true;
}

struct bp_liberty bp_liberty_under(const struct sock_fprog *filter)
{
    bool may_tell = allows(filter, for_the_roster, BP_LENGTH(for_the_roster), true);
    struct bp_liberty left = {.is_gagged = !may_tell,
                              .forbids_threads = !allows(filter, &for_a_spare_descriptor, 1, true)};
    if (!allows(filter, for_counting, BP_LENGTH(for_counting), false))
        left.level = BP_ONLY_FORWARD;
    else if (!may_tell || !allows(filter, for_the_rest, BP_LENGTH(for_the_rest), true))
        left.level = BP_ONLY_COUNT;
    left.is_filtered = left.level != BP_DO_ANYTHING;
    return left;
}
