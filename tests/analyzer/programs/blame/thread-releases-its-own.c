// Each thread gives back the reference that was taken for it, and main keeps the first.
#include "handler.h"

#include <pthread.h>

void *worker(void *argument) {
    handler_t job = (handler_t)argument;
    job();
    Block_release(job);
    return NULL;
}

void run_on_thread(handler_t job) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, Block_copy(job));
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    handler_t report = Block_copy(PRINTING(argc)); // likeliest
    for (int i = 0; i < 3; i++) run_on_thread(report);
}
