# A debugger sees no stub in a program that it started. Where it does see one, its backtrace goes on past it.
. "$SCENARIO_TOOLS"
needs gdb

cat >program.c <<'END'
#include <Block.h>
int main(int argc, char **argv) {
    int (^handler)(int) = ^(int x) {
        return x + argc;
    };
    handler = Block_copy(handler);
    int result = handler(1);
    Block_release(handler);
    return result - 2;
}
END
c program.c -O0 -g -o program

debug=(gdb -nx -q -batch -ex 'break program.c:4' -ex run -ex backtrace -ex finish -ex continue ./program)
"${debug[@]}" 2>&1 | grep -q 'exited normally' || { echo "a gdb that may trace"; exit 77; }
exits 0 usual "$BLOCKPROF" run -q -o profile.json -- "${debug[@]}"
says '#1 .* in main'
says 'Value returned is \$1 = 2'
never 'bp_return'
exits 0 always env BLOCKPROF_TIMES=always "$BLOCKPROF" run -q -o profile.json -- "${debug[@]}"
says '#1 .*bp_return_stubs'
says '#2 .* in main'
says 'exited normally'
finish
