/* preload/format/profile_format.h: the vocabulary of a profile, shared by writer and reader.
 * docs/profile-format.md says what each word means. Lists only grow at the end: their order is
 * part of the format. */
#pragma once

#define BP_FORMAT_NAME "blockprof"
#define BP_STATE_SUFFIX ".state"
enum { BP_FORMAT_VERSION = 1, BP_NONE = -1 };

/* clang-format off */
#define BP_SITE_KINDS(X)                   \
    X(BP_SITE_COPY, "copy")                \
    X(BP_SITE_RETAIN, "retain")            \
    X(BP_SITE_RELEASE, "release")          \
    X(BP_SITE_GLOBAL_COPY, "global-copy")  \
    X(BP_SITE_CELL_MOVE, "cell-move")      \
    X(BP_SITE_INVOKE, "invoke")

#define BP_SITE_COLUMNS(X)                           \
    X(BP_COLUMN_KIND, "kind")                        \
    X(BP_COLUMN_STACK, "stack")                      \
    X(BP_COLUMN_LITERAL, "literal")                  \
    X(BP_COLUMN_PARENT, "parent")                    \
    X(BP_COLUMN_COUNT, "count")                      \
    X(BP_COLUMN_SIZE, "size")                        \
    X(BP_COLUMN_FREED, "freed")                      \
    X(BP_COLUMN_PEAK, "peak")                        \
    X(BP_COLUMN_LAST_RELEASE, "last_release")        \
    X(BP_COLUMN_INVOCATIONS, "invocations")          \
    X(BP_COLUMN_FREED_AT_ONCE, "freed_at_once")      \
    X(BP_COLUMN_AT_PEAK, "at_peak")                  \
    X(BP_COLUMN_FREED_UNINVOKED, "freed_uninvoked")  \
    X(BP_COLUMN_FREED_ELSEWHERE, "freed_elsewhere")  \
    X(BP_COLUMN_REACHABLE, "reachable")              \
    X(BP_COLUMN_RISES, "rises")                      \
    X(BP_COLUMN_PEAK_US, "peak_us")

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
    X(BP_CAVEAT_CONFINED, "confined")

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

#define BP_ENUMERATOR(enumerator, name) enumerator,
#define BP_NAME(enumerator, name) name,

enum bp_site_kind { BP_SITE_KINDS(BP_ENUMERATOR) BP_SITE_KIND_COUNT };
enum bp_site_column { BP_SITE_COLUMNS(BP_ENUMERATOR) BP_SITE_COLUMN_COUNT };
enum bp_ending { BP_ENDINGS(BP_ENUMERATOR) BP_ENDING_COUNT };
enum bp_caveat { BP_CAVEATS(BP_ENUMERATOR) BP_CAVEAT_COUNT };
enum bp_misuse_kind { BP_MISUSE_KINDS(BP_ENUMERATOR) BP_MISUSE_KIND_COUNT };
enum bp_use { BP_USES(BP_ENUMERATOR) BP_USE_COUNT };
enum bp_evidence { BP_EVIDENCE(BP_ENUMERATOR) BP_EVIDENCE_COUNT };
enum bp_role { BP_ROLES(BP_ENUMERATOR) BP_ROLE_COUNT };
/* clang-format on */
