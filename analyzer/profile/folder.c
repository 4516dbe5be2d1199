/* Which files in a folder are profiles. */
#include "analyzer/profile/load.h"

#include "analyzer/base/output.h"
#include "analyzer/base/text.h"

#include <errno.h>
#include <stdio.h>

/* How our own writers begin: {"format":"blockprof". Empty for any other file. */
static struct bp_phrase declared_format(const char *path)
{
    struct bp_phrase format = {""};
    FILE *file = fopen(path, "rbe");
    if (file) {
        (void)!fscanf(file, " { \"format\" : \"%31[^\"]", format.text);
        fclose(file);
    }
    return format;
}

/* A file that is still being written, or the attributes that macOS puts beside a copied file. */
static bool is_by_product(const char *name)
{
    return g_str_has_suffix(name, ".partial") || g_str_has_prefix(name, BP_TEMPORARY_PREFIX) ||
           g_str_has_prefix(name, "._");
}

/* A damaged *.json is listed, so that it is an error rather than evidence quietly missed. */
static bool is_profile(const char *path, const char *name)
{
    if (is_by_product(name) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    if (g_str_has_suffix(name, BP_STATE_SUFFIX)) {
        g_autofree char *finished = g_strndup(path, strlen(path) - strlen(BP_STATE_SUFFIX));
        return strcmp(declared_format(finished).text, BP_FORMAT_NAME) != 0;
    }
    struct bp_phrase format = declared_format(path);
    if (g_str_has_prefix(format.text, BP_FORMAT_NAME "-")) /* a report, a diff or a baseline */
        return false;
    return g_str_has_suffix(name, ".json") || strcmp(format.text, BP_FORMAT_NAME) == 0;
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *bp_list_profiles(const char *folder, struct bp_error *err)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries) {
        bp_fail(err, "cannot read %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_profile(path, name))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}
