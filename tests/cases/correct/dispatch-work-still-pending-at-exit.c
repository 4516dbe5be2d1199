// At exit libdispatch alone holds blocks: a delayed one, some on a suspended queue, a group's notification and a data destructor.
// expect: clean
// needs: dispatch
#include <dispatch/dispatch.h>
#include <stdio.h>
#include <stdlib.h>

dispatch_queue_t paused;
dispatch_group_t uploads;
dispatch_data_t payload;

static __attribute__((noinline)) void start(int id) {
    dispatch_queue_t pool = dispatch_get_global_queue(DISPATCH_QUEUE_PRIORITY_DEFAULT, 0);
    dispatch_after(dispatch_time(DISPATCH_TIME_NOW, 3600 * NSEC_PER_SEC), pool, ^{ printf("timeout %d\n", id); });

    paused = dispatch_queue_create("paused", DISPATCH_QUEUE_SERIAL);
    dispatch_suspend(paused);
    for (int i = 0; i < 10; i++) dispatch_async(paused, ^{ printf("item %d\n", i); });

    uploads = dispatch_group_create();
    dispatch_group_enter(uploads);
    dispatch_group_notify(uploads, pool, ^{ printf("uploaded %d\n", id); });

    char *bytes = calloc(1, 100);
    payload = dispatch_data_create(bytes, 100, pool, ^{ free(bytes); });
}

int main(int argc, char **argv) {
    start(argc);
    printf("%zu bytes pending\n", dispatch_data_get_size(payload));
    return 0;
}
