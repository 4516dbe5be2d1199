/* blockprof: picks the verb, prints its error, and ends as it asks. */
#include "analyzer/base/progress.h"
#include "analyzer/verbs/verbs.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

static const struct verb {
    const char *name;
    bp_verb *run;
    const char *summary;
} verbs[] = {
    {"run", bp_verb_run, "profile a command and all that it starts"},
    {"report", bp_verb_report, "show findings and hot spots"},
    {"check", bp_verb_check, "fail on findings, for CI"},
    {"leaks", bp_verb_leaks, "find the leaks in a running process or a core file"},
    {"diff", bp_verb_diff, "compare two profiles"},
    {"export", bp_verb_export, "write pprof, folded stacks or CSV"},
    {"top", bp_verb_top, "watch a running process"},
    {"snapshot", bp_verb_snapshot, "save the profile of a running process"},
    {"symbolize", bp_verb_symbolize, "make a profile readable without its binaries"},
    {"preload-path", bp_verb_preload_path, "print the library to put in LD_PRELOAD"},
};

static void print_overview(FILE *out)
{
    fputs(
        "Usage: blockprof VERB [OPTION...] [ARGUMENT...]\n\n"
        "Finds the leaks, stack escapes and costly copies of Clang blocks in unmodified programs.\n"
        "\nVerbs:\n",
        out);
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        fprintf(out, "  %-14s%s\n", verbs[i].name, verbs[i].summary);
    fputs("\nExamples:\n"
          "  blockprof run -o profile.json -- ./server\n"
          "  blockprof report profile.json\n"
          "\n'blockprof VERB --help' shows a verb's options; 'blockprof --version', the version.\n",
          out);
}

static int run_verb(int argc, char **argv, struct bp_error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (strcmp(argv[0], verbs[i].name) == 0)
            return verbs[i].run(argc, argv, err);
    }
    bp_fail(err, "there is no %s '%s'", argv[0][0] == '-' ? "option" : "verb", argv[0]);
    bp_error_mend(err, "see 'blockprof --help'");
    return BP_EXIT_ERROR;
}

static int dispatch(int argc, char **argv, struct bp_error *err)
{
    if (argc < 2) {
        print_overview(stderr);
        return BP_EXIT_ERROR;
    }
    if (strcmp(argv[1], "help") == 0 && argc > 2)
        return run_verb(2, (char *[]){argv[2], "--help", NULL}, err);
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        print_overview(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        puts("blockprof " BLOCKPROF_VERSION);
    else
        return run_verb(argc - 1, argv + 1, err);
    return EXIT_SUCCESS;
}

/* Our caller sees what it would have seen without us; the core dump, if any, is the command's. */
static int end_by_signal(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}

int main(int argc, char **argv)
{
    struct bp_error err = {0};
    int status = dispatch(argc, argv, &err);
    bp_progress_end();
    if (status >= BP_EXIT_BY_SIGNAL || err.cause[0])
        signal(SIGPIPE, SIG_IGN); /* a closed stderr must not change the status */
    bp_error_print(&err);
    return status >= BP_EXIT_BY_SIGNAL ? end_by_signal(status - BP_EXIT_BY_SIGNAL) : status;
}
