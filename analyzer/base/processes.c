#include "analyzer/base/processes.h"

#include <errno.h>
#include <stdlib.h>

static bool read_pid(const char *word, pid_t *pid)
{
    gint64 number = 0;
    bool valid = g_ascii_string_to_signed(word, 10, 1, G_MAXINT32, &number, NULL);
    *pid = (pid_t)number;
    return valid;
}

bool bp_parse_pid(const struct bp_arguments *arguments, pid_t *pid, struct bp_error *err)
{
    if (arguments->operand_count != 1)
        return bp_fail(err, "one process ID is needed, and %zu were given",
                       arguments->operand_count);
    const char *word = arguments->operands[0];
    return read_pid(word, pid) || bp_fail(err, "'%s' is not a process ID", word);
}

long bp_process_status(pid_t pid, const char *field)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *label = g_strdup_printf("\n%s:", field);
    g_autofree char *status = NULL;
    char *line = g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, label) : NULL;
    if (!line)
        return -1;
    *strchrnul(line + 1, '\n') = '\0';
    const char *last = strrchr(line, '\t');
    return last ? strtol(last, NULL, 10) : -1;
}

pid_t bp_process_inner_pid(pid_t pid)
{
    long inner = bp_process_status(pid, "NSpid");
    return inner > 0 ? (pid_t)inner : pid;
}

static GArray *list_ids(const char *folder)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    pid_t id;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (read_pid(name, &id))
            g_array_append_val(ids, id);
    }
    return ids;
}

GArray *bp_process_threads(pid_t pid)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", pid);
    return list_ids(folder);
}

/* A main thread that has left has an empty map, so any thread is asked. */
char *bp_process_maps(pid_t pid)
{
    g_autoptr(GArray) threads = bp_process_threads(pid);
    int cause = ESRCH;
    for (guint i = 0; i < threads->len; i++) {
        g_autofree char *path =
            g_strdup_printf("/proc/%d/task/%d/maps", pid, g_array_index(threads, pid_t, i));
        g_autoptr(GError) failure = NULL;
        char *maps = NULL;
        if (g_file_get_contents(path, &maps, NULL, &failure) && *maps)
            return maps;
        g_free(maps);
        if (failure && (failure->code == G_FILE_ERROR_ACCES || failure->code == G_FILE_ERROR_PERM))
            cause = EACCES;
    }
    errno = cause;
    return NULL;
}

GArray *bp_process_descendants(pid_t pid)
{
    g_autoptr(GArray) all = list_ids("/proc");
    g_autofree long *parents = g_new(long, all->len);
    for (guint i = 0; i < all->len; i++)
        parents[i] = bp_process_status(g_array_index(all, pid_t, i), "PPid");
    GArray *family = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_array_append_val(family, pid);
    for (guint next = 0; next < family->len; next++) {
        for (guint i = 0; i < all->len; i++) {
            if (parents[i] != g_array_index(family, pid_t, next))
                continue;
            parents[i] = 0; /* a reused pid could otherwise close a loop */
            g_array_append_val(family, g_array_index(all, pid_t, i));
        }
    }
    return g_array_remove_index(family, 0);
}
