// Under jemalloc, two sessions are freed without releasing their blocks and a third is lost whole.
// expect: leak=3
// flags: -ljemalloc
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

struct session { char user[40]; void (^on_close)(void); };
struct session *sessions[4];

static NOINLINE void open_session(int id) {
    struct session *session = calloc(1, sizeof *session);
    snprintf(session->user, sizeof session->user, "user%d", id);
    session->on_close = Block_copy(^{ printf("session %d closed\n", id); }); // here
    sessions[id] = session;
}

static NOINLINE void close_session(int id, int still_flushing) {
    sessions[id]->on_close();
    if (!still_flushing) free(sessions[id]);
    sessions[id] = NULL;
}

int main(void) {
    for (int id = 0; id < 4; id++) open_session(id);
    for (int id = 0; id < 3; id++) close_session(id, id == 1);
    printf("%s is still connected\n", sessions[3]->user);
    return 0;
}
