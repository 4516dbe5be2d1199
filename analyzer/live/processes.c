#include "analyzer/live/processes.h"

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

/* A main thread that has left has an empty map, so any thread is asked. */
char *bp_process_maps(pid_t pid)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
    int cause = ESRCH;
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *path = g_build_filename(folder, thread, "maps", NULL);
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

struct relation {
    pid_t child, parent;
};

static GArray *list_relations(void)
{
    GArray *relations = g_array_new(FALSE, FALSE, sizeof(struct relation));
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        struct relation relation;
        if (!read_pid(name, &relation.child))
            continue;
        relation.parent = (pid_t)bp_process_status(relation.child, "PPid");
        g_array_append_val(relations, relation);
    }
    return relations;
}

GArray *bp_process_descendants(pid_t pid)
{
    g_autoptr(GArray) relations = list_relations();
    GArray *family = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_array_append_val(family, pid);
    for (guint next = 0; next < family->len; next++) {
        for (guint i = 0; i < relations->len; i++) {
            struct relation *relation = &g_array_index(relations, struct relation, i);
            if (relation->parent != g_array_index(family, pid_t, next))
                continue;
            relation->parent = 0; /* a reused pid could otherwise close a loop */
            g_array_append_val(family, relation->child);
        }
    }
    return g_array_remove_index(family, 0);
}
