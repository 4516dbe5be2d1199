/* The frame of a program that holds several scenarios, for C and C++. It runs the one named by its
 * argument, or else all of them, and exits with 1 at the first check that fails. */
#pragma once

#include <Block.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), _exit(1)))

static struct {
    const char *name;
    void (*run)(void);
} scenarios[32];
static int scenario_count;

#define SCENARIO(function)                                                                         \
    static void function(void);                                                                    \
    __attribute__((constructor)) static void list_##function(void)                                 \
    {                                                                                              \
        scenarios[scenario_count].name = #function;                                                \
        scenarios[scenario_count++].run = function;                                                \
    }                                                                                              \
    static void function(void)

typedef long (^task)(void);

static inline void *call_task(void *block)
{
    return (void *)((task)block)();
}

/* A `stack_size` of zero is the default. */
static inline pthread_t start_thread(size_t stack_size, task body)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_size)
        CHECK(pthread_attr_setstacksize(&attributes, stack_size) == 0);
    pthread_t thread;
    CHECK(pthread_create(&thread, &attributes, call_task, (void *)body) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

static inline long join_thread(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return (long)result;
}

static inline task copy_returning(long value)
{
    return Block_copy(^{
      return value;
    });
}

int main(int argc, char **argv)
{
    int ran = 0;
    for (int i = 0; i < scenario_count; i++) {
        if (argc < 2 || strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            ran++;
        }
    }
    CHECK(ran > 0);
    return 0;
}
