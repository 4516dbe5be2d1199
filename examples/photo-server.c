/* A photo server in miniature: an event loop that passes its work around as blocks.
 * It runs to the end and prints the right totals, yet has three faults for blockprof to find:
 * a leak on an error path, a block that holds itself, and a large capture on the hot path. */
#include <Block.h>
#include <stdbool.h>
#include <stdio.h>

enum { REQUESTS = 20000, QUEUE_SIZE = 64, UPLOAD_ATTEMPTS = 3 };

typedef void (^task)(void);
typedef void (^reply_handler)(int status);

struct request {
    int id;
    int width;
    char headers[2048];
};

static struct {
    task tasks[QUEUE_SIZE];
    unsigned head, tail;
} queue;

static struct {
    int served, refused, backups;
    long pixels;
} totals;

static void post(task work)
{
    queue.tasks[queue.tail++ % QUEUE_SIZE] = Block_copy(work);
}

static void run_pending(void)
{
    while (queue.head != queue.tail) {
        task *slot = &queue.tasks[queue.head++ % QUEUE_SIZE];
        task work = *slot;
        *slot = NULL;
        work();
        Block_release(work);
    }
}

static bool resize_photo(int width, reply_handler on_reply)
{
    reply_handler reply = Block_copy(on_reply);
    if (width <= 0)
        return false; /* Fault: `reply` is not released. */
    post(^{
      totals.pixels += (long)width * width;
      reply(200);
      Block_release(reply);
    });
    return true;
}

static void handle_request(struct request request)
{
    /* Fault: this needs only `request.id`, but captures all 2 KB of `request`. */
    bool accepted = resize_photo(request.width, ^(int status) {
      totals.served += status == 200 && request.id >= 0;
    });
    totals.refused += !accepted;
}

static void back_up_album(void)
{
    __block int attempts = 0;
    __block task upload;
    /* Fault: the block's only owner is `upload`, which the block itself keeps alive. */
    upload = Block_copy(^{
      if (++attempts < UPLOAD_ATTEMPTS)
          post(upload);
      else
          totals.backups++;
    });
    post(upload);
}

int main(void)
{
    for (int id = 1; id <= REQUESTS; id++) {
        struct request request = {.id = id, .width = id % 500};
        snprintf(request.headers, sizeof request.headers, "GET /photos/%d HTTP/1.1", id);
        handle_request(request);
        if (id % 5000 == 0)
            back_up_album();
        if (id % 16 == 0)
            run_pending();
    }
    run_pending();
    printf("served %d photos (%ld pixels), refused %d, made %d backups\n", totals.served,
           totals.pixels, totals.refused, totals.backups);
    return 0;
}
