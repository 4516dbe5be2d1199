/* preload/format/profile_format.h: the vocabulary of a profile, shared by writer and reader.
 * docs/profile-format.md says what each word means. Lists only grow at the end: their order is
 * part of the format. */
#pragma once
#include <stdint.h>

#define BP_FORMAT_NAME "blockprof"
#define BP_STATE_SUFFIX ".state"
#define BP_SUSPENDED_QUEUE "suspended queue" /* the type of such a step */
#define BP_HEX_DIGITS "0123456789abcdef"
enum { BP_FORMAT_VERSION = 1, BP_NONE = -1, BP_MOST_HOPS = 4 };

/* A point of a timeline, in a state file too. */
struct bp_sample {
    int64_t us, blocks, bytes;
};

/* clang-format off */
#define BP_SITE_KINDS(X)                   \
    X(BP_SITE_COPY, "copy")                \
    X(BP_SITE_RETAIN, "retain")            \
    X(BP_SITE_RELEASE, "release")          \
    X(BP_SITE_GLOBAL_COPY, "global-copy")  \
    X(BP_SITE_CELL_MOVE, "cell-move")      \
    X(BP_SITE_INVOKE, "invoke")

#define BP_TIME_KINDS(X)      \
    X(BP_TIME_WAIT, "wait")   \
    X(BP_TIME_RUN, "run")

#define BP_ENDINGS(X)                  \
    X(BP_ENDING_UNKNOWN, "unknown")    \
    X(BP_ENDING_EXIT, "exit")          \
    X(BP_ENDING_EXEC, "exec")          \
    X(BP_ENDING_SIGNAL, "signal")      \
    X(BP_ENDING_RUNNING, "running")

#define BP_CAVEATS(X)                                  \
    X(BP_CAVEAT_HOST_RUNTIME, "host-runtime")          \
    X(BP_CAVEAT_OWN_RUNTIME, "own-runtime")            \
    X(BP_CAVEAT_OPAQUE_HEAP, "opaque-heap")            \
    X(BP_CAVEAT_UNSTOPPED_THREAD, "unstopped-thread")  \
    X(BP_CAVEAT_SCAN_FAILED, "scan-failed")            \
    X(BP_CAVEAT_NO_UNWINDER, "no-unwinder")            \
    X(BP_CAVEAT_NO_GUARDS, "no-guards")                \
    X(BP_CAVEAT_SANDBOXED, "sandboxed")                \
    X(BP_CAVEAT_LOST, "lost")                          \
    X(BP_CAVEAT_NOT_PRELOADED, "not-preloaded")        \
    X(BP_CAVEAT_STATIC, "static")                      \
    X(BP_CAVEAT_PRIVILEGED, "privileged")              \
    X(BP_CAVEAT_VALGRIND, "valgrind")                  \
    X(BP_CAVEAT_CONFINED, "confined")                  \
    X(BP_CAVEAT_UNPROFILED, "unprofiled")

#define BP_MISUSE_KINDS(X)                               \
    X(BP_MISUSE_STACK_ESCAPE, "stack-escape")            \
    X(BP_MISUSE_OVER_RELEASE, "over-release")            \
    X(BP_MISUSE_USE_AFTER_RELEASE, "use-after-release")  \
    X(BP_MISUSE_DANGLING_CAPTURE, "dangling-capture")    \
    X(BP_MISUSE_STACK_RELEASE, "stack-release")

#define BP_USES(X)                \
    X(BP_USE_INVOKE, "invoke")    \
    X(BP_USE_COPY, "copy")        \
    X(BP_USE_CAPTURE, "capture")  \
    X(BP_USE_RELEASE, "release")

#define BP_EVIDENCE(X)                           \
    X(BP_EVIDENCE_NONE, "none")                  \
    X(BP_EVIDENCE_BELOW_STACK, "below-stack")    \
    X(BP_EVIDENCE_UNDER_FRAME, "under-frame")    \
    X(BP_EVIDENCE_THREAD_ENDED, "thread-ended")  \
    X(BP_EVIDENCE_OVERWRITTEN, "overwritten")

#define BP_ROLES(X)                  \
    X(BP_ROLE_DIRECT, "direct")      \
    X(BP_ROLE_INDIRECT, "indirect")  \
    X(BP_ROLE_CYCLE, "cycle")

#define BP_FATES(X)                        \
    X(BP_FATE_LOST, "lost")                \
    X(BP_FATE_ABANDONED, "abandoned")      \
    X(BP_FATE_REACHABLE, "reachable")

#define BP_STEP_KINDS(X)                       \
    X(BP_STEP_HEAP, "heap")                    \
    X(BP_STEP_GLOBAL, "global")                \
    X(BP_STEP_FRAME, "frame")                  \
    X(BP_STEP_REGISTER, "register")            \
    X(BP_STEP_THREAD_LOCAL, "thread-local")    \
    X(BP_STEP_MAPPING, "mapping")              \
    X(BP_STEP_KERNEL, "kernel")                \
    X(BP_STEP_DESTROYED, "destroyed")          \
    X(BP_STEP_GAP, "gap")                      \
    X(BP_STEP_DISPATCH, "dispatch")            \
    X(BP_STEP_OBJECT, "object")                \
    X(BP_STEP_LIBRARY_OBJECT, "library-object") \
    X(BP_STEP_COLLECTION, "collection")        \
    X(BP_STEP_CAPTURES, "captures")

#define BP_SYMBOL_LEVELS(X)              \
    X(BP_SYMBOLS_UNREAD, "unread")       \
    X(BP_SYMBOLS_MISSING, "missing")     \
    X(BP_SYMBOLS_REBUILT, "rebuilt")     \
    X(BP_SYMBOLS_NAMES, "names")         \
    X(BP_SYMBOLS_LINES, "lines")

#define BP_CAPTURE_KINDS(X)              \
    X(BP_CAPTURE_VALUE, "value")         \
    X(BP_CAPTURE_POINTER, "pointer")     \
    X(BP_CAPTURE_BLOCK, "block")         \
    X(BP_CAPTURE_CELL, "cell")

#define BP_WORD_KINDS(X)                 \
    X(BP_WORD_UNKNOWN, "unknown")        \
    X(BP_WORD_POINTER, "pointer")        \
    X(BP_WORD_OTHER, "other")

#define BP_ENUMERATOR(enumerator, name) enumerator,
#define BP_NAME(enumerator, name) name,

enum bp_site_kind { BP_SITE_KINDS(BP_ENUMERATOR) BP_SITE_KIND_COUNT };
enum bp_ending { BP_ENDINGS(BP_ENUMERATOR) BP_ENDING_COUNT };
enum bp_caveat { BP_CAVEATS(BP_ENUMERATOR) BP_CAVEAT_COUNT };
enum bp_misuse_kind { BP_MISUSE_KINDS(BP_ENUMERATOR) BP_MISUSE_KIND_COUNT };
enum bp_time_kind { BP_TIME_KINDS(BP_ENUMERATOR) BP_TIME_KIND_COUNT };
enum bp_use { BP_USES(BP_ENUMERATOR) BP_USE_COUNT };
enum bp_evidence { BP_EVIDENCE(BP_ENUMERATOR) BP_EVIDENCE_COUNT };
enum bp_role { BP_ROLES(BP_ENUMERATOR) BP_ROLE_COUNT };
enum bp_leak_fate { BP_FATES(BP_ENUMERATOR) BP_FATE_COUNT };
enum bp_step_kind { BP_STEP_KINDS(BP_ENUMERATOR) BP_STEP_KIND_COUNT };
enum bp_symbol_level { BP_SYMBOL_LEVELS(BP_ENUMERATOR) BP_SYMBOL_LEVEL_COUNT }; /* worst first */
enum bp_capture_kind { BP_CAPTURE_KINDS(BP_ENUMERATOR) };
enum bp_word_kind { BP_WORD_KINDS(BP_ENUMERATOR) };
/* clang-format on */
