/* tests/support/program.h: compiles a Blocks program into the test's scratch folder. */
#pragma once
#include <stdbool.h>

enum blocks_runtime {
    RUNTIME_DEBIAN,
    RUNTIME_SWIFT, /* with libdispatch; see libdispatch_prefix() */
    RUNTIME_OURS,
    RUNTIME_NONE, /* links none: `flags` may name one */
};

struct program {
    const char *source; /* from the project's root, or absolute; ends in .c, .cpp, .m or .swift */
    const char *flags;  /* split as a shell would; "-O2 -g" by default, or "-O -g" for Swift */
    enum blocks_runtime runtime;
    const char *compiler; /* blocks_compiler() by default */
    const char *name;     /* of the output; the source's without its extension by default */
};

/* Returns the output's full path. Swift is built by swiftc, as the module App, whatever `runtime`
 * and `compiler` say; without swiftc the test is skipped. */
const char *program_build(struct program program);
bool is_swift_source(const char *path);
/* Objective-C is built for the libobjc2 in $LIBOBJC2_PREFIX, or else for ObjFW. */
bool is_objc_source(const char *path);
/* Whether programs are built for that processor, which may not be the one that the tests run on. */
bool is_testing(const char *processor);
/* $BLOCKS_CC, or else clang. */
const char *blocks_compiler(void);

/* Where libdispatch is installed: $LIBDISPATCH_PREFIX, which `make test` sets when it can.
 * Without it the test is skipped, or fails if $CI is set. */
const char *libdispatch_prefix(void);
bool has_libdispatch(void);

/* Skips the test for want of `what`, or fails it if $CI is set. */
void skip_without(const char *what);
/* Calls skip_without() unless `name` is on PATH. Under `make test`, fails if it is a heavy tool. */
void require_tool(const char *name);
/* Skips the test unless `name` is on PATH, even under $CI. Fails it if $NEEDS_OBJC is set. */
void require_objc_tool(const char *name);
/* Whether it is one of HEAVY_TOOLS in tests/build.mk, which only `make test-heavy` may need. */
bool is_heavy_tool(const char *name);
