#include "tests/cases/case_list.h"

#include "tests/cases/case_header.h"
#include "tests/support/support.h"

static const char *const swift_settings[] = {"-Onone -g", "-O -g", NULL};
static const char *const objc_settings[] = {"-O0 -g", "-O2 -g", NULL};

/* $CASES_LEFT_OUT has endings of file names, which may go on as in ".c:-O0"; and "dispatch" for all
 * that need it. */
static bool is_left_out(const char *path, const char *flags)
{
    const char *build = scratch_printf("%s:%.3s", path, flags);
    const char *list = g_getenv("CASES_LEFT_OUT");
    g_auto(GStrv) words = g_strsplit(list ? list : "", " ", -1);
    for (char **word = words; *word; word++)
        if (strcmp(*word, "dispatch") == 0
                ? case_header_read(path).needs_dispatch
                : **word && (g_str_has_suffix(path, *word) || g_str_has_suffix(build, *word)))
            return true;
    return false;
}

static bool is_wanted(const char *path, const char *flags)
{
    const char *filter = g_getenv("CASES");
    if (g_str_has_suffix(path, ".h") || (filter && !strstr(path, filter)) ||
        is_left_out(path, flags))
        return false;
    /* Only debug information tells a captured pointer from other bytes. */
    return strstr(flags, "-g") || strcmp(case_header_read(path).expect, "dangling-capture") != 0;
}

static void free_list(struct criterion_test_params *list)
{
    cr_free(list->params);
}

struct criterion_test_params case_list(const char *folder, const char *const *settings)
{
    const char *const *paths = scratch_list(scratch_printf(SOURCE_ROOT "/tests/cases/%s", folder));
    size_t most = (size_t)g_strv_length((char **)paths) *
                  MAX(g_strv_length((char **)settings), G_N_ELEMENTS(swift_settings));
    struct case_build *builds = cr_calloc(most, sizeof *builds);
    size_t count = 0;
    for (; *paths; paths++) {
        const char *const *flags = is_swift_source(*paths)  ? swift_settings
                                   : is_objc_source(*paths) ? objc_settings
                                                            : settings;
        for (; *flags; flags++) {
            if (!is_wanted(*paths, *flags))
                continue;
            g_strlcpy(builds[count].path, *paths, sizeof builds->path);
            g_strlcpy(builds[count++].flags, *flags, sizeof builds->flags);
        }
    }
    return cr_make_param_array(struct case_build, builds, count, free_list);
}
