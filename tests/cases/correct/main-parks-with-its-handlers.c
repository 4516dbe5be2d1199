// main keeps a block and a __block variable in its locals and parks in dispatch_main, as servers do.
// expect: clean
// needs: dispatch
#include <Block.h>
#include <dispatch/dispatch.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    __block int requests = 0;
    dispatch_block_t volatile on_request = Block_copy(^{ printf("request %d of %d\n", ++requests, argc); });
    dispatch_async(dispatch_get_main_queue(), on_request);
    dispatch_async(dispatch_get_main_queue(), ^{ exit(0); });
    dispatch_main();
}
