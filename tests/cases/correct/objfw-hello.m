// A program copies a block, greets through it and releases it. Linked to ObjFW it uses that framework's own Blocks
// runtime, and must run as it does alone.
// expect: clean
// copies: 1
#include "tests/cases/objc/root.h"

static void say(const char *text) {
#ifdef __OBJFW_RUNTIME_ABI__
    [OFStdOut writeLine:[OFString stringWithUTF8String:text]];
#else
    puts(text);
#endif
}

int main(int argc, char **argv) {
    @autoreleasepool {
        void (^greet)(void) = [^{ say(argc > 1 ? argv[1] : "hello"); } copy];
        greet();
        [greet release];
    }
}
