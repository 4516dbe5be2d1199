#include "analyzer/symbols/debuginfod.h"

#include <dlfcn.h>
#include <unistd.h>

static struct {
    void *(*begin)(void);
    int (*find_debuginfo)(void *client, const unsigned char *build_id, int size, char **path);
    void (*end)(void *client);
} library;

static bool load_library(void)
{
    void *handle = dlopen("libdebuginfod.so.1", RTLD_NOW);
    if (!handle)
        return false;
    library.begin = dlsym(handle, "debuginfod_begin");
    library.find_debuginfo = dlsym(handle, "debuginfod_find_debuginfo");
    library.end = dlsym(handle, "debuginfod_end");
    return library.begin && library.find_debuginfo && library.end;
}

bool bp_debuginfod_check(struct bp_error *err)
{
    const char *servers = g_getenv("DEBUGINFOD_URLS");
    if (!servers || !servers[0]) {
        bp_fail(err, "--debuginfod has no server to ask");
        return bp_error_mend(err, "set DEBUGINFOD_URLS");
    }
    if (load_library())
        return true;
    bp_fail(err, "--debuginfod cannot load libdebuginfod.so.1");
    return bp_error_mend(err, "install it (Debian: libdebuginfod1)");
}

char *bp_debuginfod_fetch(const char *build_id)
{
    void *client = load_library() ? library.begin() : NULL;
    if (!client)
        return NULL;
    char *path = NULL;
    /* A size of 0 says that the ID is hexadecimal text. */
    int descriptor = library.find_debuginfo(client, (const unsigned char *)build_id, 0, &path);
    library.end(client);
    if (descriptor < 0)
        return NULL;
    close(descriptor);
    return path;
}
