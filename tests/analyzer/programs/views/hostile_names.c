/* Names that mean something in HTML, Markdown, a spreadsheet, folded stacks or a terminal. */
#include <Block.h>

volatile long sink;

#line 1 "=cmd|'a';\"b\" `c` \\| @d <img src=x onerror=hacked=1> \033[31m.c"
static void serve(long i)
{
    void (^work)(void) = Block_copy(^{
      sink += i;
    });
    work();
}

int main(int argc, char **argv)
{
    (void)argv;
    for (long i = 0; i < 10L * argc; i++)
        serve(i);
    return 0;
}
