// At exit, the only pointers to the connections and their handlers are those that epoll keeps.
// expect: clean
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#define NOINLINE __attribute__((noinline))

struct connection { int fd; void (^on_readable)(void); };

static NOINLINE void accept_connection(int poller, int id) {
    struct connection *c = malloc(sizeof *c);
    *c = (struct connection){eventfd(id == 2, 0), Block_copy(^{ printf("connection %d has data\n", id); })};
    epoll_ctl(poller, EPOLL_CTL_ADD, c->fd, &(struct epoll_event){EPOLLIN, {.ptr = c}});
}

static NOINLINE void serve_one(int poller) {
    struct epoll_event event;
    if (epoll_wait(poller, &event, 1, -1) == 1) ((struct connection *)event.data.ptr)->on_readable();
}

int main(void) {
    int poller = epoll_create1(0);
    for (int id = 1; id <= 3; id++) accept_connection(poller, id);
    serve_one(poller);
    return 0;
}
