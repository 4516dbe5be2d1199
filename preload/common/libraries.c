#include "preload/common/libraries.h"
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Not on the stack, which is the program's. */
static char path[PATH_MAX + NAME_MAX];
static size_t folder_length; /* 0 if there are no copies */

/* A preload that was copied to /tmp must not load what somebody else has put there. */
void bp_libraries_locate(const char *preload)
{
    static const char folder[] = "/blockprof-libraries/";
    struct stat library, copies;
    folder_length = 0;
    if (!realpath(preload, path) || stat(path, &library) != 0)
        return;
    memcpy(strrchr(path, '/'), folder, sizeof folder);
    if (stat(path, &copies) == 0 && copies.st_uid == library.st_uid)
        folder_length = strlen(path);
}

void *bp_library_open(const char *soname, int flags)
{
    if (folder_length)
        (void)snprintf(path + folder_length, sizeof path - folder_length, "blockprof-%s", soname);
    return dlopen(folder_length ? path : soname, RTLD_NOW | RTLD_LOCAL | flags);
}
