#include "analyzer/launch/preload_path.h"

#include <unistd.h>

char *bp_find_preload(struct bp_error *err)
{
    static const char *const folders[] = {"../lib", "../lib/blockprof"};
    g_autoptr(GError) fault = NULL;
    g_autofree char *self = g_file_read_link("/proc/self/exe", &fault);
    if (!self) {
        bp_fail(err, "cannot find " BP_PRELOAD_NAME ": %s", fault->message);
        return NULL;
    }
    g_autofree char *bin = g_path_get_dirname(self);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *relative = g_build_filename(folders[i], BP_PRELOAD_NAME, NULL);
        g_autofree char *path = g_canonicalize_filename(relative, bin);
        if (access(path, R_OK) == 0)
            return g_steal_pointer(&path);
    }
    bp_fail(err, BP_PRELOAD_NAME " is in neither %s/%s nor %s/%s", bin, folders[0], bin,
            folders[1]);
    bp_error_mend(err, "keep bin/ and lib/ together, or install blockprof again");
    return NULL;
}

bool bp_fits_ld_preload(const char *path)
{
    return !strpbrk(path, " :$");
}
