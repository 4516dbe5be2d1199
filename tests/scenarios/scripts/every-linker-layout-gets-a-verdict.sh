# A correct program passes and has every call counted, however the linker lays it out. Built without
# unwind tables, the same program has no verdict, though it copies no block that would give it away.
. "$SCENARIO_TOOLS"
needs ld.gold

cat >program.c <<'END'
#include <Block.h>

void (^volatile slot)(void);
volatile int sink;

int main(int argc, char **argv) {
    slot = ^{ sink++; };
    slot();
    slot = ^{ sink = argc; };
    slot();
}
END

fixed='-fno-pie -no-pie'
# No symbol is left for the hash table, as is usual on aarch64.
echo '{ local: *; };' >hidden
nothing_hashed="-nostartfiles $(gcc -print-file-name=Scrt1.o) -Wl,--version-script=hidden,--hash-style=gnu"
for layout in -fuse-ld={bfd,gold}{," $fixed"} "-fuse-ld=bfd "{"$fixed -Wl,-z,noseparate-code","$nothing_hashed"}; do
    for level in -O0 -O2; do
        c program.c $level $layout -o program
        exits 0 "$level $layout" "$BLOCKPROF" check -o profile.json -- ./program
        exits 0 "$level $layout, report" "$BLOCKPROF" report profile.json
        says '2 of stack and global blocks'

        c program.c $level $layout -fno-asynchronous-unwind-tables -fno-unwind-tables -o program
        exits 2 "$level $layout, no tables" "$BLOCKPROF" check -- ./program
        says 'unguarded'
    done
done
finish
