// A longjmp out of nested blocks lands in the frame that made a stack block, which is alive and is then called and copied.
// expect: clean
#include <Block.h>
#include <setjmp.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static jmp_buf on_error;

static NOINLINE void each_line(int count, void (^visit)(int)) {
    for (int line = 1; line <= count; line++) visit(line);
}

static NOINLINE void parse(int bad_line) {
    each_line(5, ^(int line) {
        each_line(2, ^(int column) {
            if (line == bad_line) longjmp(on_error, column);
        });
    });
}

static NOINLINE void load(int bad_line) {
    void (^volatile report)(const char *) = ^(const char *result) { printf("%d: %s\n", bad_line, result); };
    if (setjmp(on_error) == 0) {
        parse(bad_line);
        report("parsed");
        return;
    }
    void (^copy)(const char *) = Block_copy(report);
    report("failed");
    copy("giving up");
    Block_release(copy);
}

int main(void) {
    for (int bad_line = 4; bad_line <= 6; bad_line++) load(bad_line);
    return 0;
}
