#include "analyzer/gate/salvage.h"
#include "analyzer/profile/load.h"

static void add_gap(struct bp_gaps *gaps, struct bp_error cause)
{
    if (!cause.mend[0])
        bp_error_mend(&cause, "record it again");
    *bp_add_gap(gaps) = cause;
}

static struct bp_profile *load(char *const *paths, size_t count, struct bp_error *err)
{
    g_autoptr(bp_profile) profile = bp_profile_new();
    return bp_profile_load(profile, paths, count, err) ? g_steal_pointer(&profile) : NULL;
}

static void keep_if_readable(char *path, GPtrArray *readable, struct bp_gaps *gaps)
{
    struct bp_error err = {0};
    g_autoptr(bp_profile) trial = load(&path, 1, &err);
    if (trial)
        g_ptr_array_add(readable, g_strdup(path));
    else
        add_gap(gaps, err);
}

static GPtrArray *find_readable(char *const *paths, size_t count, struct bp_gaps *gaps)
{
    GPtrArray *readable = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GPtrArray) inside = bp_list_profiles(paths[i], &(struct bp_error){0});
        if (!inside || !inside->len)
            keep_if_readable(paths[i], readable, gaps);
        for (size_t j = 0; inside && j < inside->len; j++)
            keep_if_readable(inside->pdata[j], readable, gaps);
    }
    return readable;
}

/* A bad file spoils the profile that it is loaded into, so each is first tried alone. */
struct bp_profile *bp_salvage(char *const *paths, size_t count, struct bp_error cause,
                              struct bp_gaps *gaps)
{
    /* With one file there is nothing to save, and a pipe cannot be read twice. */
    if (count > 1 || g_file_test(paths[0], G_FILE_TEST_IS_DIR)) {
        size_t before = gaps->count;
        g_autoptr(GPtrArray) readable = find_readable(paths, count, gaps);
        struct bp_profile *profile = load((char **)readable->pdata, readable->len, &cause);
        if (profile && gaps->count == before)
            *bp_add_gap(gaps) = cause;
        if (profile)
            return profile;
    }
    add_gap(gaps, cause);
    return bp_profile_new();
}

struct bp_profile *bp_load_readable(char *const *paths, size_t count, struct bp_gaps *gaps)
{
    struct bp_error err = {0};
    struct bp_profile *profile = load(paths, count, &err);
    return profile ? profile : bp_salvage(paths, count, err, gaps);
}
