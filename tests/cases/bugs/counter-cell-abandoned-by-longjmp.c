// A longjmp skips the end of a __block variable's scope, so its heap cell is lost although every block was released.
// expect: leak
#include <Block.h>
#include <setjmp.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static jmp_buf on_error;

static NOINLINE void for_each_token(const char *text, void (^visit)(char)) {
    void (^held)(char) = Block_copy(visit); // here
    for (; *text; text++) held(*text);
    Block_release(held);
}

static NOINLINE void check_brackets(const char *text) {
    __block int depth = 0;
    for_each_token(text, ^(char c) { depth += (c == '(') - (c == ')'); }); // here
    if (depth != 0) longjmp(on_error, 1);
    printf("%s is balanced\n", text);
}

static NOINLINE void check(const char *text) {
    if (setjmp(on_error) == 0)
        check_brackets(text);
    else
        printf("%s is not balanced\n", text);
}

int main(void) {
    check("(()");
    check("(())");
    return 0;
}
