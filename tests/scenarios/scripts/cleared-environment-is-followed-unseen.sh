# A child whose environment was cleared or replaced is profiled, and sees only what it was given. One
# that cannot take the preload is started as it is.
. "$SCENARIO_TOOLS"

cat >show.c <<'END'
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

extern char **environ;
void (^volatile slot)(void);

int main(int argc, char **argv, char **given) {
    if (argc > 2) return clearenv(), system(argv[2]) != 0;
    for (; *given; given++) printf("%s %d\n", *given, given == environ++);
    for (int i = 0; i < 10; i++) {
        slot = Block_copy(^{ printf("%d\n", i); });
        if (argc == 1) Block_release(slot);
    }
}
END
echo '#include <stdio.h>
int main(int argc, char **argv, char **given) { while (*given) puts(*given++); }' >static.c
c show.c -o show
c static.c -static -o static
printf '#!/bin/sh\nexec ./show "$@"\n' >script
chmod +x script

for command in 'env -i A=1 ./show' 'env -i LD_PRELOAD=libm.so.6 B=2 ./show' 'env -i LD_PRELOAD= ./show' \
    'env -i ./script' "env -i PATH=$PWD show" 'env -i env C=3 ./show'; do
    $command >alone
    "$BLOCKPROF" check -- $command >followed 2>out || fault "$command: $(cat out)"
    cmp -s alone followed || fault "$command saw $(cat followed)"
    exits 1 "$command, leaking" "$BLOCKPROF" check -- $command leak
done
exits 1 "system after clearenv" "$BLOCKPROF" check -- ./show start './show leak'
exits 0 "a static program" "$BLOCKPROF" check -- sh -c './show >/dev/null; env -i D=4 ./static >seen'
[[ $(cat seen) == D=4 ]] || fault "the static program saw $(cat seen)"
finish
