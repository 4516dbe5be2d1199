// A correct server that is never at rest: timers, pipes, groups and malloc on several threads.
// With an argument it also loses that many blocks. It writes its pid to the file `pid` when ready.
#include <Block.h>
#include <dispatch/dispatch.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { SESSIONS = 64 };

struct session {
    char *name;
    void (^on_close)(void);
};

struct session *sessions[SESSIONS];
dispatch_source_t reader;
void (^volatile slot)(void);
static int ends[2];

static void replace_session(unsigned number) {
    struct session *old = sessions[number % SESSIONS], *new = malloc(sizeof *new);
    __block int closes = 0;
    new->name = realloc(strdup("session"), 16 + number % 300000);
    new->on_close = Block_copy(^{ closes++, free(new->name); });
    sessions[number % SESSIONS] = new;
    if (old) old->on_close(), Block_release(old->on_close), free(old);
}

static void *make_requests(void *serial) {
    for (unsigned number = 0;; number += 4099) {
        dispatch_group_t group = dispatch_group_create();
        for (int i = 0; i < 8; i++)
            dispatch_group_async(group, dispatch_get_global_queue(0, 0), ^{
                void (^piped)(void) = Block_copy(^{ replace_session(number + i); });
                if (write(ends[1], &piped, sizeof piped) < 0) abort();
            });
        dispatch_after(dispatch_time(DISPATCH_TIME_NOW, 100000), serial, ^{ replace_session(number); });
        dispatch_group_wait(group, DISPATCH_TIME_FOREVER);
        dispatch_release(group);
        dispatch_sync(serial, ^{});
    }
}

int main(int argc, char **argv) {
    for (int i = 0; argc > 1 && i < atoi(argv[1]); i++) slot = Block_copy(^{ printf("%d\n", i); }); // lost
    slot = 0;
    dispatch_queue_t serial = dispatch_queue_create("sessions", NULL);
    if (pipe(ends)) return 1;
    reader = dispatch_source_create(DISPATCH_SOURCE_TYPE_READ, ends[0], 0, serial);
    dispatch_source_set_event_handler(reader, ^{
        void (^piped[64])(void);
        for (long i = read(ends[0], piped, sizeof piped) / (long)sizeof *piped; i-- > 0;)
            piped[i](), Block_release(piped[i]), piped[i] = 0;
    });
    dispatch_resume(reader);
    pthread_t thread;
    for (int i = 0; i < 2; i++) pthread_create(&thread, NULL, make_requests, serial);
    FILE *ready = fopen("pid", "w");
    fprintf(ready, "%d\n", getpid());
    fclose(ready);
    struct epoll_event event;
    for (int events = epoll_create1(0);;)
        if (epoll_wait(events, &event, 1, 50) < 0) fprintf(stderr, "epoll_wait: %s\n", strerror(errno));
}
