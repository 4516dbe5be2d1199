/* libdispatch's main ways of holding a block. Prints the file that provides the runtime. */
#define _GNU_SOURCE
#include "scenarios.h"

#include <dispatch/dispatch.h>
#include <dlfcn.h>
#include <stdatomic.h>

SCENARIO(queues_groups_and_work_items)
{
    __block atomic_long sum = 0;
    dispatch_queue_t pool = dispatch_get_global_queue(0, 0);
    dispatch_queue_t serial = dispatch_queue_create("serial", NULL);
    dispatch_group_t group = dispatch_group_create();
    for (long i = 1; i <= 10000; i++)
        dispatch_group_async(group, pool, ^{
          dispatch_async(serial, ^{
            sum += i;
          });
        });
    dispatch_group_wait(group, DISPATCH_TIME_FOREVER);
    dispatch_apply(100, pool, ^(size_t i) {
      sum += 1;
    });

    dispatch_block_t item = dispatch_block_create(0, ^{
      sum += 1000;
    });
    dispatch_block_t cancelled = dispatch_block_create(0, ^{
      sum = 0;
    });
    dispatch_block_cancel(cancelled);
    dispatch_async(serial, cancelled);
    dispatch_async(serial, item);
    dispatch_block_wait(item, DISPATCH_TIME_FOREVER);
    Block_release(item);
    Block_release(cancelled);
    CHECK(sum == 50005000 + 100 + 1000);

    Dl_info runtime;
    CHECK(dladdr(dlsym(RTLD_DEFAULT, "_Block_copy"), &runtime));
    puts(runtime.dli_fname);
}
