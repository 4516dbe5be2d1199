/* Workloads whose copies and releases are libdispatch's. */
#include "tests/bench/programs/workload.h"

#include <dispatch/dispatch.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

enum { BURST = 2048 };

WORKLOAD(queue)
{
    dispatch_queue_t serial = dispatch_queue_create("serial", DISPATCH_QUEUE_SERIAL);
    __block long sum = 0;
    for (long i = 1; i <= count; i++) {
        dispatch_async(serial, ^{
          sum += i;
        });
        if (i % BURST == 0 || i == count)
            dispatch_sync(serial, ^{
                          });
    }
    dispatch_release(serial);
    return sum;
}

WORKLOAD(groups)
{
    static atomic_long sum;
    dispatch_queue_t pool = dispatch_get_global_queue(DISPATCH_QUEUE_PRIORITY_DEFAULT, 0);
    dispatch_group_t group = dispatch_group_create();
    for (long i = 1; i <= count; i++) {
        dispatch_group_async(group, pool, ^{
          sum += i;
        });
        if (i % BURST == 0 || i == count)
            dispatch_group_wait(group, DISPATCH_TIME_FOREVER);
    }
    dispatch_release(group);
    return sum;
}

/* `count` reads of 512 bytes through a dispatch I/O channel. */
WORKLOAD(io)
{
    dispatch_queue_t handlers = dispatch_queue_create("io", DISPATCH_QUEUE_SERIAL);
    dispatch_group_t reads = dispatch_group_create();
    int fd = open("/dev/zero", O_RDONLY);
    dispatch_io_t channel = dispatch_io_create(DISPATCH_IO_STREAM, fd, handlers, ^(int error) {
      (void)error;
      close(fd);
    });
    __block long bytes = 0;
    for (long i = 1; i <= count; i++) {
        dispatch_group_enter(reads);
        dispatch_io_read(channel, 0, 512, handlers, ^(bool done, dispatch_data_t data, int error) {
          bytes += error ? 0 : (long)dispatch_data_get_size(data);
          if (done)
              dispatch_group_leave(reads);
        });
        if (i % 64 == 0 || i == count)
            dispatch_group_wait(reads, DISPATCH_TIME_FOREVER);
    }
    dispatch_release(channel);
    dispatch_release(reads);
    dispatch_release(handlers);
    return bytes;
}
