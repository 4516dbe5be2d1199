/* tests/support/paths.h: absolute paths of the sources and of what `make` built from them. */
#pragma once
#include "tests/support/scratch.h"

/* SOURCE_ROOT and BUILD_ROOT come from tests/build.mk. */
#define PATH_BLOCKPROF BUILD_ROOT "/bin/blockprof"
#define PATH_PRELOAD BUILD_ROOT "/lib/libblockprof.so"
#define PATH_RUNTIME BUILD_ROOT "/lib/libBlocksRuntime.so.0"
#define PATH_RUNTIME_ARCHIVE BUILD_ROOT "/lib/libBlocksRuntime.a"

/* A relative `name` is taken from the project's root and an absolute one as it is. */
static inline const char *source_path(const char *name)
{
    return g_path_is_absolute(name) ? name : scratch_printf("%s/%s", SOURCE_ROOT, name);
}
