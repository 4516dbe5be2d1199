/* Workloads that are shaped like whole programs. */
#include "tests/bench/programs/workload.h"

#include <dispatch/dispatch.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CLIENTS = 16, MESSAGE = 64, KEYS = 1024 };

static void look_up(dispatch_queue_t store, long key, void (^reply)(long))
{
    static long hits[KEYS];
    dispatch_async(store, ^{
      reply(++hits[key % KEYS]);
    });
}

static void serve(int socket, dispatch_queue_t store, dispatch_group_t open)
{
    dispatch_queue_t queue = dispatch_queue_create("connection", DISPATCH_QUEUE_SERIAL);
    dispatch_source_t input = dispatch_source_create(DISPATCH_SOURCE_TYPE_READ, socket, 0, queue);
    dispatch_group_enter(open);
    dispatch_source_set_event_handler(input, ^{
      char request[MESSAGE] = "";
      if (read(socket, request, sizeof request - 1) <= 0) {
          dispatch_source_cancel(input);
          return;
      }
      look_up(store, atol(request), ^(long hits) {
        dispatch_async(queue, ^{
          dprintf(socket, "%ld\n", hits);
        });
      });
    });
    dispatch_source_set_cancel_handler(input, ^{
      close(socket);
      dispatch_release(input);
      dispatch_release(queue);
      dispatch_group_leave(open);
    });
    dispatch_resume(input);
}

/* A server with a queue for each connection, and clients that send it `count` requests in all. */
WORKLOAD(server)
{
    dispatch_queue_t store = dispatch_queue_create("store", DISPATCH_QUEUE_SERIAL);
    dispatch_group_t open = dispatch_group_create();
    int ends[CLIENTS][2];
    for (int i = 0; i < CLIENTS; i++) {
        if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends[i]) != 0)
            abort();
        serve(ends[i][1], store, open);
    }
    long sum = 0;
    for (long sent = 0; sent < count; sent += CLIENTS) {
        char reply[MESSAGE];
        for (int i = 0; i < CLIENTS; i++)
            dprintf(ends[i][0], "%lu\n", scatter(sent + i) % KEYS);
        for (int i = 0; i < CLIENTS; i++)
            sum += read(ends[i][0], reply, sizeof reply);
    }
    for (int i = 0; i < CLIENTS; i++)
        close(ends[i][0]);
    dispatch_group_wait(open, DISPATCH_TIME_FOREVER);
    dispatch_release(open);
    dispatch_release(store);
    return sum;
}

/* A test suite of `count` short processes, each of which tries the server. */
WORKLOAD(suite)
{
    extern char **environ;
    char *test[] = {"test", "server", "100", NULL};
    for (long i = 0; i < count; i++) {
        pid_t child;
        int status;
        if (posix_spawn(&child, "/proc/self/exe", NULL, NULL, test, environ) != 0 ||
            waitpid(child, &status, 0) != child || status != 0)
            abort();
    }
    return count;
}
