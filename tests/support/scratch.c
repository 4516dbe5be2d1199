#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

struct owned {
    void *object;
    GDestroyNotify destroy;
    struct owned *next;
};

static struct owned *all_owned;
static char *folder;
static pid_t folder_owner; /* a child that the test forks must leave the folder alone */

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *walk)
{
    (void)remove(path);
    return 0;
}

__attribute__((destructor)) static void end_test(void)
{
    while (all_owned) {
        struct owned *owned = all_owned;
        all_owned = owned->next;
        owned->destroy(owned->object);
        g_free(owned);
    }
    if (folder_owner != getpid())
        return;
    if (g_getenv("KEEP_SCRATCH"))
        g_printerr("kept %s\n", folder);
    else
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void *scratch_own(void *object, GDestroyNotify destroy)
{
    struct owned *owned = g_new(struct owned, 1);
    *owned = (struct owned){object, destroy, all_owned};
    all_owned = owned;
    return object;
}

const char *scratch_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return scratch_own(text, g_free);
}

const char *scratch_folder(void)
{
    if (!folder) {
        GError *error = NULL;
        folder = g_dir_make_tmp("blockprof-test-XXXXXX", &error);
        cr_assert(folder, "%s", error->message);
        folder_owner = getpid();
    }
    return folder;
}

const char *scratch_path(const char *name)
{
    return g_path_is_absolute(name) ? name : scratch_printf("%s/%s", scratch_folder(), name);
}

const char *scratch_mkdir(const char *name)
{
    const char *path = scratch_path(name);
    cr_assert(g_mkdir_with_parents(path, 0755) == 0, "%s: %s", path, g_strerror(errno));
    return path;
}

const char *scratch_write(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    scratch_mkdir(scratch_own(g_path_get_dirname(path), g_free));
    GError *error = NULL;
    cr_assert(
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, &error),
        "%s", error->message);
    return path;
}

const char *scratch_read(const char *name)
{
    char *text = NULL;
    GError *error = NULL;
    cr_assert(g_file_get_contents(scratch_path(name), &text, NULL, &error), "%s", error->message);
    return scratch_own(text, g_free);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

const char *const *scratch_list(const char *name)
{
    const char *path = scratch_path(name);
    GError *error = NULL;
    GDir *entries = g_dir_open(path, 0, &error);
    cr_assert(entries, "%s", error->message);
    GPtrArray *paths = g_ptr_array_new();
    for (const char *entry; (entry = g_dir_read_name(entries));)
        g_ptr_array_add(paths, g_build_filename(path, entry, NULL));
    g_dir_close(entries);
    g_ptr_array_sort(paths, compare_paths);
    g_ptr_array_add(paths, NULL);
    return scratch_own(g_ptr_array_free(paths, FALSE), (GDestroyNotify)g_strfreev);
}
