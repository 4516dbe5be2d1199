#include "analyzer/launch/environment.h"

#include "analyzer/base/text.h"
#include "analyzer/launch/preload_path.h"

#include <unistd.h>

const char *const bp_runtime_names[] = {"auto", "own", "host", NULL};

/* A path that the loader would split is reached through a link in the private folder. */
static char *loadable_preload(const char *folder, struct bp_error *err)
{
    g_autofree char *path = bp_find_preload(err);
    if (!path || bp_fits_ld_preload(path))
        return g_steal_pointer(&path);
    g_autofree char *link = g_build_filename(folder, BP_PRELOAD_NAME, NULL);
    if (bp_fits_ld_preload(link) && symlink(path, link) == 0)
        return g_steal_pointer(&link);
    bp_fail(err, "LD_PRELOAD cannot hold %s, which has a space, a colon or a $", path);
    bp_error_mend(err, "move blockprof, or set TMPDIR to a folder with none of these");
    return NULL;
}

static bool is_asan_runtime(const char *path)
{
    const char *name = bp_base_name(path);
    return g_str_has_prefix(name, "libasan.so") || g_str_has_prefix(name, "libclang_rt.asan");
}

/* A preloaded ASan runtime wants to stay the first library. */
static char *preload_list(const char *preload)
{
    const char *before = g_getenv("LD_PRELOAD");
    g_auto(GStrv) others = g_strsplit_set(before ? before : "", " :", -1);
    GString *list = g_string_new(preload);
    for (char **other = others; *other; other++) {
        if (is_asan_runtime(*other))
            g_string_prepend(g_string_prepend_c(list, ':'), *other);
        else if (**other && !g_str_has_suffix(*other, BP_PRELOAD_NAME))
            g_string_append_printf(list, ":%s", *other);
    }
    return g_string_free(list, FALSE);
}

static char **set(char **environment, const char *name, const char *value)
{
    return g_environ_setenv(environment, name, value, TRUE);
}

char **bp_profiling_environment(const struct bp_launch *launch,
                                const struct bp_launch_options *options, struct bp_error *err)
{
    g_autofree char *preload = loadable_preload(launch->folder, err);
    if (!preload)
        return NULL;
    g_autofree char *libraries = preload_list(preload);
    g_autoptr(GString) output = g_string_new(launch->folder);
    g_string_replace(output, "%", "%%", 0);
    g_string_append(output, "/%e.%p.json");
    char **environment = g_get_environ();
    environment = set(environment, "LD_PRELOAD", libraries);
    environment = set(environment, "BLOCKPROF_OUTPUT", output->str);
    environment = set(environment, "BLOCKPROF_PROGRAMS", launch->roster.path);
    environment = set(environment, "BLOCKPROF_JSON", "0");
    if (options->no_children)
        environment = set(environment, "BLOCKPROF_CHILDREN", "0");
    if (options->no_guards)
        environment = set(environment, "BLOCKPROF_GUARDS", "0");
    if (options->record_arguments)
        environment = set(environment, "BLOCKPROF_ARGUMENTS", "1");
    if (options->runtime)
        environment = set(environment, "BLOCKPROF_RUNTIME", options->runtime);
    return environment;
}
