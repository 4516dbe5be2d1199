#include "analyzer/gate/roster.h"

#include "analyzer/base/file.h"
#include "analyzer/gate/blocks_use.h"
#include "analyzer/launch/program_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ROSTER_VARIABLE "BLOCKPROF_PROGRAMS"
enum { MAX_ROSTER_BYTES = 1 << 30 };

struct inspection {
    const struct bp_policy *policy;
    struct bp_gaps *gaps;
    GHashTable *profiled; /* real paths of the profile's programs */
    GHashTable *settled;  /* real paths that need no further gap */
};

char *bp_roster_open(struct bp_error *err)
{
    g_autofree char *path = NULL;
    g_autoptr(GError) error = NULL;
    int file = g_file_open_tmp("blockprof-programs-XXXXXX", &path, &error);
    if (file < 0) {
        bp_fail(err, "%s", error->message);
        bp_error_mend(err, "set TMPDIR to a folder that can be written");
        return NULL;
    }
    close(file);
    char *roster = g_canonicalize_filename(path, NULL);
    g_setenv(ROSTER_VARIABLE, roster, TRUE);
    return roster;
}

void bp_roster_close(char *roster)
{
    unlink(roster);
    g_free(roster);
}

static void add_real_path(GHashTable *set, const char *path)
{
    char *real = realpath(path, NULL);
    if (real)
        g_hash_table_add(set, real);
}

static void note_profiled(const struct inspection *inspection, const struct bp_profile *profile)
{
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct bp_process *process = &profile->processes[i];
        if (process->executable == BP_NONE)
            continue;
        /* With that caveat it has its gap already. */
        GHashTable *set = bp_process_has(process, BP_CAVEAT_OWN_RUNTIME) ? inspection->settled
                                                                         : inspection->profiled;
        const GPtrArray *paths = profile->modules[process->executable].disk_paths;
        for (size_t j = 0; j < paths->len; j++)
            add_real_path(set, paths->pdata[j]);
    }
}

static void add_gap(const struct inspection *inspection, const char *path, const char *cause,
                    const char *mend)
{
    struct bp_error *gap = bp_add_gap(inspection->gaps);
    bp_fail(gap, "%s uses Blocks and was not profiled: %s", path, cause);
    bp_error_mend(gap, "%s, or pass --ignore-program if it is not under test", mend);
}

/* A bare name was looked up on a PATH that may not be ours, so it may mean another file. */
static void inspect(const struct inspection *inspection, const char *name)
{
    bool is_bare = !strchr(name, '/');
    g_autofree char *found = g_find_program_in_path(name);
    g_autofree char *path = found ? realpath(found, NULL) : NULL;
    if (!path || g_str_has_prefix(name, "/proc/") || bp_policy_ignores(inspection->policy, path) ||
        g_hash_table_contains(inspection->settled, path))
        return;
    if (!bp_file_uses_blocks(path))
        return;
    struct bp_program_file file = bp_inspect_program(path);
    bool has_profile = g_hash_table_contains(inspection->profiled, path);
    if (file.is_static)
        add_gap(inspection, path, "it is statically linked", "link it without -static");
    else if (file.is_privileged && !has_profile)
        add_gap(inspection, path, "it is setuid, setgid or has capabilities",
                "test a copy without those privileges");
    else if (!has_profile && !is_bare)
        add_gap(inspection, path, "it left no profile",
                "start it as the same user, with LD_PRELOAD and the BLOCKPROF_ variables kept");
    else
        return;
    g_hash_table_add(inspection->settled, g_steal_pointer(&path));
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(a, b);
}

static void inspect_listed(const struct inspection *inspection, const char *roster)
{
    struct bp_error err = {0};
    size_t size;
    g_autofree char *list = bp_read_file(roster, MAX_ROSTER_BYTES, &size, &err);
    if (!list) {
        *bp_add_gap(inspection->gaps) = err;
        return;
    }
    g_autoptr(GTree) names = g_tree_new(compare_names);
    for (char *name = list; name < list + size; name += strlen(name) + 1)
        g_tree_insert(names, name, NULL);
    for (GTreeNode *node = g_tree_node_first(names); node; node = g_tree_node_next(node))
        inspect(inspection, g_tree_node_key(node));
}

void bp_find_unseen_programs(const char *roster, const char *command,
                             const struct bp_profile *profile, const struct bp_policy *policy,
                             struct bp_gaps *gaps)
{
    g_autoptr(GHashTable) profiled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) settled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct inspection inspection = {policy, gaps, profiled, settled};
    note_profiled(&inspection, profile);
    inspect(&inspection, command);
    if (roster)
        inspect_listed(&inspection, roster);
}
