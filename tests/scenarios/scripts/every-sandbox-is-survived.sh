# Whatever a program's seccomp filter forbids, it runs as it does alone. The gate judges it where the
# filter allows that, and otherwise has no verdict.
. "$SCENARIO_TOOLS"

cat >program.c <<'END'
#include <Block.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RULE(call, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), BPF_STMT(BPF_RET | BPF_K, action)
#define ALLOW(call) RULE(call, SECCOMP_RET_ALLOW)
#define FILTER(otherwise, ...) \
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), __VA_ARGS__, BPF_STMT(BPF_RET | BPF_K, otherwise)}; \
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &(struct sock_fprog){sizeof rules / sizeof *rules, rules})

static long confine(const char *how) {
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL); // libseccomp's probes, which fail
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL);
    if (!strcmp(how, "strict")) return prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
    if (!strcmp(how, "bare")) { FILTER(SECCOMP_RET_KILL_PROCESS, ALLOW(write), ALLOW(exit_group)); }
    if (!strcmp(how, "no-files")) { FILTER(SECCOMP_RET_ALLOW, RULE(openat, SECCOMP_RET_TRAP)); }
    if (!strcmp(how, "no-ioctl") && !pipe((int[2]){0})) { FILTER(SECCOMP_RET_ALLOW, RULE(ioctl, SECCOMP_RET_KILL_PROCESS)); }
    if (!strcmp(how, "no-threads-or-descriptors")) setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
    FILTER(SECCOMP_RET_ALLOW, RULE(clone, SECCOMP_RET_KILL_PROCESS), RULE(ptrace, SECCOMP_RET_KILL_PROCESS), RULE(socket, SECCOMP_RET_ERRNO | EPERM));
}

int (^volatile slot)(void);

int main(int argc, char **argv) {
    free(malloc(1));
    int (^early)(void) = Block_copy(^{ return argc; });
    if (confine(argv[1])) return 9;
    __block int total = 0;
    for (int i = 0; i < 20; i++) {
        slot = Block_copy(^{ return total += early(); });
        slot();
        if (argc < 3) Block_release(slot);
    }
    Block_release(early);
    if (total == 20 * argc) write(1, "right\n", 6);
    if (!strcmp(argv[1], "strict")) syscall(SYS_exit, 0);
}
END
c program.c -o program

for how in strict bare no-files no-ioctl no-threads-or-descriptors few-forbidden; do
    exits 0 "$how, alone" ./program $how
    exits 0 "$how, profiled" "$BLOCKPROF" run -q -o profile.json -- ./program $how
    says '^right$'
    exits 0 "$how, leaking, profiled" "$BLOCKPROF" run -q -o profile.json -- ./program $how leak
    exits '1|2' "$how, leaking" "$BLOCKPROF" check -- ./program $how leak
done
exits 1 "few forbidden, leaking" "$BLOCKPROF" check -- ./program few-forbidden leak
exits 0 "few forbidden, clean" "$BLOCKPROF" check -- ./program few-forbidden
exits 0 "no files, nothing left alive" "$BLOCKPROF" check -- ./program no-files
finish
