// Forbids making memory executable with mprotect, as a hardened service does, then loads a plugin whose blocks cannot be patched that way.
// expect: clean
// copies: 30
// plugin: yes
#include "copy_blocks.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#ifdef PLUGIN
long plugin_run(void) { return copy_blocks(20); }
#else
static int deny_new_code(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof rules / sizeof *rules, rules});
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    printf("hardened: %d\n", deny_new_code() == 0);
    long (*run)(void) = (long (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "plugin_run");
    printf("%ld %ld\n", copy_blocks(10), run());
    return 0;
}
#endif
