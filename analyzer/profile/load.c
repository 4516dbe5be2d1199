#include "analyzer/profile/load.h"

#include "analyzer/base/processes.h"
#include "analyzer/base/progress.h"
#include "analyzer/profile/json_reader.h"
#include "analyzer/profile/merge.h"
#include "analyzer/profile/profile_file.h"
#include "preload/format/state_reader.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

static bool merge_state(struct bp_profile *profile, const char *origin, char *bytes, size_t size,
                        struct bp_error *err)
{
    enum { ONE_PIECE = 63 };
    g_autofree void *room = g_try_malloc0(bp_state_source_room(size));
    const char *cause = "the state file does not fit in memory";
    struct bp_state_bytes state = {.pieces = &bytes, .piece_bits = ONE_PIECE, .size = size};
    struct bp_entry_source *source = room ? bp_state_source(state, room, &cause) : NULL;
    return source ? bp_profile_merge(profile, origin, source, err) : bp_fail(err, "%s", cause);
}

bool bp_profile_load_bytes(struct bp_profile *profile, const char *origin, const void *bytes,
                           size_t size, struct bp_error *err)
{
    bool loaded = bp_is_state(bytes, size)
                      ? merge_state(profile, origin, (char *)bytes, size, err)
                      : bp_profile_merge_json(profile, origin, bytes, size, err);
    return loaded || bp_error_context(err, "%s", origin);
}

/* A pid may have been reused, or be another machine's: the process must still map this file. */
static bool still_writes(int64_t pid, const struct stat *state)
{
    if (pid <= 0 || pid > INT32_MAX || kill((pid_t)pid, 0) != 0)
        return false;
    g_autofree char *inode = g_strdup_printf(" %ju ", (uintmax_t)state->st_ino);
    g_autofree char *maps = bp_process_maps((pid_t)pid);
    return maps ? strstr(maps, inode) != NULL : errno == EACCES;
}

static bool load_file(struct bp_profile *profile, const char *path, const struct stat *status,
                      struct bp_error *err)
{
    size_t size, first = profile->process_count;
    g_autofree char *bytes = bp_read_profile_file(path, &size, err);
    if (!bytes || !bp_profile_load_bytes(profile, path, bytes, size, err))
        return false;
    bool is_state = S_ISREG(status->st_mode) && bp_is_state(bytes, size);
    for (size_t i = first; i < profile->process_count && is_state; i++) {
        struct bp_process *process = &profile->processes[i];
        if (process->ending == BP_ENDING_UNKNOWN && still_writes(process->pid, status))
            process->ending = BP_ENDING_RUNNING;
    }
    return true;
}

/* A process replaces its state file with JSON when it ends, which may be at any moment. */
static char *find_file(const char *path, struct stat *status)
{
    g_autofree char *other = g_str_has_suffix(path, BP_STATE_SUFFIX)
                                 ? g_strndup(path, strlen(path) - strlen(BP_STATE_SUFFIX))
                                 : g_strconcat(path, BP_STATE_SUFFIX, NULL);
    if (stat(path, status) == 0)
        return g_strdup(path);
    int cause = errno;
    if (cause == ENOENT && stat(other, status) == 0 && S_ISREG(status->st_mode))
        return g_steal_pointer(&other);
    errno = cause;
    return NULL;
}

static bool load_once(struct bp_profile *profile, const char *path, GHashTable *seen,
                      struct bp_error *err)
{
    struct stat status;
    g_autofree char *found = find_file(path, &status);
    if (!found)
        return bp_fail(err, "cannot read %s: %s", path, g_strerror(errno));
    char *key = g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return !g_hash_table_add(seen, key) || load_file(profile, found, &status, err);
}

static bool add_files(GPtrArray *files, const char *path, struct bp_error *err)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(files, g_strdup(path));
        return true;
    }
    GPtrArray *inside = bp_list_profiles(path, err);
    if (!inside)
        return false;
    bool any = inside->len > 0;
    g_ptr_array_extend_and_steal(files, inside);
    if (any)
        return true;
    bp_fail(err, "the folder %s holds no profiles", path);
    return bp_error_mend(err, "only a process that uses Blocks writes one");
}

bool bp_profile_load(struct bp_profile *profile, char *const *paths, size_t count,
                     struct bp_error *err)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool loaded = true;
    for (size_t i = 0; loaded && i < count; i++)
        loaded = add_files(files, paths[i], err);
    for (size_t i = 0; loaded && i < files->len; i++) {
        bp_progress("reading profiles", i, files->len);
        loaded = load_once(profile, files->pdata[i], seen, err);
    }
    return loaded;
}
