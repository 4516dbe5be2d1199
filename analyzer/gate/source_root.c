#include "analyzer/gate/source_root.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char *enclosing_work_tree(const char *start)
{
    for (char *folder = g_strdup(start), *parent;; folder = parent) {
        g_autofree char *marker = g_build_filename(folder, ".git", NULL);
        if (g_file_test(marker, G_FILE_TEST_EXISTS))
            return folder;
        parent = strcmp(folder, "/") == 0 ? NULL : g_path_get_dirname(folder);
        g_free(folder);
        if (!parent)
            return g_strdup(start);
    }
}

char *bp_find_source_root(const char *given, struct bp_error *err)
{
    const char *start = given ? given : ".";
    g_autofree char *real = realpath(start, NULL);
    if (!real) {
        bp_fail(err, "cannot use %s as the source root: %s", start, g_strerror(errno));
        return NULL;
    }
    return given ? g_steal_pointer(&real) : enclosing_work_tree(real);
}

static char *part_below(const char *root, const char *path)
{
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    bool below = path && strncmp(path, root, length) == 0 && path[length] == '/';
    return below ? g_strdup(path + length + 1) : NULL;
}

char *bp_path_from_root(const char *root, const char *file)
{
    g_autofree char *plain = g_canonicalize_filename(file, root);
    char *relative = part_below(root, plain);
    if (relative)
        return relative;
    /* The compiler may have reached the root through a symbolic link. */
    g_autofree char *real = realpath(plain, NULL);
    relative = part_below(root, real);
    return relative ? relative : g_steal_pointer(&plain);
}
