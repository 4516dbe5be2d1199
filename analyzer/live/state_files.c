#include "analyzer/live/state_files.h"

#include "analyzer/base/file.h"
#include "analyzer/base/processes.h"
#include "preload/format/profile_format.h"
#include "preload/format/state_reader.h"

#include <errno.h>
#include <unistd.h>

/* A forked child also maps its parent's file. */
static bool is_state_of(const char *path, pid_t pid)
{
    int descriptor = bp_open_regular_file(path, &(struct stat){0});
    if (descriptor < 0)
        return false;
    struct bp_state_header header;
    bool whole = pread(descriptor, &header, sizeof header, 0) == sizeof header;
    close(descriptor);
    return whole && bp_is_state(&header, sizeof header) &&
           (pid_t)header.pid == bp_process_inner_pid(pid);
}

/* The map spells a newline as \012, but leaves a backslash as it is: both readings are tried.
 * map_files reaches even a deleted file, though only with CAP_CHECKPOINT_RESTORE. */
static char *reach(pid_t pid, const char *line, const char *spelled)
{
    g_autoptr(GString) decoded = g_string_new(spelled);
    g_string_replace(decoded, "\\012", "\n", 0);
    char *end;
    guint64 first = g_ascii_strtoull(line, &end, 16), last = g_ascii_strtoull(end + 1, NULL, 16);
    g_autofree char *in_its_root = g_strdup_printf("/proc/%d/root%s", pid, decoded->str);
    g_autofree char *mapping = g_strdup_printf(
        "/proc/%d/map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x", pid, first, last);
    const char *paths[] = {in_its_root, decoded->str, spelled, mapping};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (is_state_of(paths[i], pid))
            return g_strdup(paths[i]);
    }
    return NULL;
}

static char *find_in(pid_t pid, const char *maps)
{
    g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *path = strchr(*line, '/');
        if (!path || !(g_str_has_suffix(path, BP_STATE_SUFFIX) ||
                       g_str_has_suffix(path, BP_STATE_SUFFIX BP_DELETED)))
            continue;
        char *found = reach(pid, *line, path);
        if (found)
            return found;
    }
    return NULL;
}

static void explain_absence(pid_t pid, const char *maps, struct bp_error *err)
{
    if (strstr(maps, BP_STATE_SUFFIX BP_DELETED)) {
        bp_fail(err, "the state file of process %d was deleted", pid);
        bp_error_mend(err, "only root can still read it");
    } else if (strstr(maps, "/libblockprof.so")) {
        bp_fail(err, "process %d has recorded nothing", pid);
        bp_error_mend(err,
                      "it has not used Blocks yet, or it cannot write to its profile's folder");
    } else {
        bp_fail(err, "process %d is not being profiled", pid);
        bp_error_mend(err, "start it with 'blockprof run', or with libblockprof.so in LD_PRELOAD");
    }
}

static void add_state_file(GPtrArray *paths, pid_t pid, const char *maps)
{
    char *path = maps ? find_in(pid, maps) : NULL;
    if (path)
        g_ptr_array_add(paths, path);
}

GPtrArray *bp_find_state_files(pid_t pid, struct bp_error *err)
{
    g_autofree char *maps = bp_process_maps(pid);
    if (!maps) {
        if (errno == EACCES)
            bp_fail(err, "cannot inspect process %d: it is another user's, or it is protected",
                    pid);
        else
            bp_fail(err, "no process %d is running", pid);
        return NULL;
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    add_state_file(paths, pid, maps);
    g_autoptr(GArray) descendants = bp_process_descendants(pid);
    for (guint i = 0; i < descendants->len; i++) {
        pid_t descendant = g_array_index(descendants, pid_t, i);
        g_autofree char *its_maps = bp_process_maps(descendant);
        add_state_file(paths, descendant, its_maps);
    }
    if (paths->len)
        return g_steal_pointer(&paths);
    explain_absence(pid, maps, err);
    return NULL;
}
