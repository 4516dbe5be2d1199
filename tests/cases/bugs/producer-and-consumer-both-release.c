// A consumer thread releases the job it was handed, and the producer releases it again after the join.
// expect: over-release
#include <Block.h>
#include <pthread.h>
#include <stdio.h>

typedef void (^job_t)(void);

static void *consume(void *argument) {
    job_t job = argument;
    job();
    Block_release(job); // here
    return NULL;
}

int main(int argc, char **argv) {
    job_t job = Block_copy(^{ printf("job %d\n", argc); }); // here
    pthread_t consumer;
    pthread_create(&consumer, NULL, consume, job);
    pthread_join(consumer, NULL);
    Block_release(job); // here
    puts("done");
    return 0;
}
