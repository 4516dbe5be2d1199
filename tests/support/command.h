/* tests/support/command.h: runs a command and collects what it did.
 * The command gets a session of its own, no core dumps, and the test's environment without
 * LD_PRELOAD and BLOCKPROF_*. Past its time limit the session is killed and the test fails. */
#pragma once
#include <stddef.h>
#include <sys/types.h>

/* A list of strings that ends in NULL. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

struct command {
    const char *const *argv; /* argv[0] is looked up on PATH */
    const char *const *env;  /* "NAME=value" sets, a bare "NAME" unsets */
    const char *input;       /* stdin; empty by default */
    const char *folder;      /* the test's scratch folder by default */
    int limit_s;             /* 60 by default */
};

struct outcome {
    int status; /* the exit status, or 128 + `signal` */
    int signal; /* the signal that killed it, or 0 */
    const char *out, *err;
    size_t out_size; /* for output that holds NUL bytes */
    long peak_kib;   /* resident; at least what the test had when it started the command */
};

struct running {
    struct command command;
    pid_t pid;
    int out_fd, err_fd;
};

struct running command_start(struct command command);
/* Waits until the command has ended and every process has closed its stdout and stderr. */
struct outcome command_finish(struct running running);
struct outcome command_run(struct command command);
/* Fails the test unless the status is 0. */
struct outcome command_succeed(struct command command);

#define RUN(...) command_run((struct command){.argv = LIST(__VA_ARGS__)})
#define RUN_OK(...) command_succeed((struct command){.argv = LIST(__VA_ARGS__)})
