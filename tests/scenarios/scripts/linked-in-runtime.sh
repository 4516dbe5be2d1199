# A runtime that is linked in and keeps its symbols is profiled like any other. A stripped one, in
# the program or in a library, is left to do its work, and the gate has no verdict.
. "$SCENARIO_TOOLS"
needs strip

cat >main.c <<'END'
#include <Block.h>
#include <stdio.h>

void leak(void), drop(void (^)(void));

int main(int argc, char **argv) {
    __block int calls = 0;
    for (int i = 0; i < 100; i++) drop(Block_copy(^{ calls += i; }));
    if (argc > 1) leak();
}
END
ours=$(dirname "$PRELOAD")/libBlocksRuntime.a

for way in "$ours" "$ours -rdynamic" '-l:libBlocksRuntime.a -no-pie -fno-pie'; do
    c main.c "$PROGRAMS/leaky_library.c" $way -Wl,--as-needed -o linked
    exits 0 "$way, correct" "$BLOCKPROF" check -- ./linked
    exits 1 "$way, leaking" "$BLOCKPROF" check -- ./linked leak
    says '100 blocks'
    strip linked
    exits '1|2' "$way, stripped" "$BLOCKPROF" check -- ./linked leak
done

c -shared -fPIC -s "$PROGRAMS/leaky_library.c" "$ours" -Wl,--exclude-libs,ALL,--as-needed -o libhidden.so
c main.c -L. -lhidden -Wl,-rpath,"$PWD" -o host
exits 0 "a stripped library" "$BLOCKPROF" run -q -o profile.json -- ./host leak
exits 2 "a stripped library, judged" "$BLOCKPROF" check --fail-on stack-escape profile.json
says 'not stripped'
finish
