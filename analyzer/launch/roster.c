#include "analyzer/launch/roster.h"

#include "analyzer/base/array.h"
#include "analyzer/base/text.h"
#include "analyzer/launch/program_file.h"
#include "preload/format/roster_format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct run {
    int pid;
    char *program;
    int64_t time_us;
    enum bp_caveat caveat; /* of a user of Blocks */
    int balance;           /* of a launch; a child may report before its parent does */
};

static void clear_run(void *run)
{
    g_free(((struct run *)run)->program);
}

static void free_run(void *run)
{
    clear_run(run);
    g_free(run);
}

bool bp_roster_open(struct bp_roster *roster, const char *folder, struct bp_error *err)
{
    *roster = (struct bp_roster){
        .path = g_build_filename(folder, "roster", NULL),
        .pipe = -1,
        .launches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_run),
        .users = g_array_new(FALSE, FALSE, sizeof(struct run))};
    g_array_set_clear_func(roster->users, clear_run);
    /* It is as private as the folder. */
    if (mkfifo(roster->path, 0) == 0 && chmod(roster->path, 0666) == 0)
        roster->pipe = open(roster->path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (roster->pipe >= 0)
        return true;
    bp_fail(err, "cannot make a pipe in %s: %s", folder, g_strerror(errno));
    return bp_error_mend(err, "set TMPDIR to a local folder that can be written");
}

void bp_roster_close(struct bp_roster *roster)
{
    if (!roster->path)
        return;
    if (roster->pipe >= 0)
        close(roster->pipe);
    unlink(roster->path);
    g_free(roster->path);
    g_hash_table_unref(roster->launches);
    g_array_unref(roster->users);
    *roster = (struct bp_roster){0};
}

static void count_launch(struct bp_roster *roster, int pid, const char *program, int step)
{
    g_autofree char *key = g_strdup_printf("%d %s", pid, bp_base_name(program));
    struct run *run = g_hash_table_lookup(roster->launches, key);
    if (!run) {
        run = g_new0(struct run, 1);
        g_hash_table_insert(roster->launches, g_strdup(key), run);
    }
    if (step > 0) {
        clear_run(run);
        *run = (struct run){pid, g_strdup(program), g_get_real_time(), .balance = run->balance};
    }
    if ((run->balance += step) == 0)
        g_hash_table_remove(roster->launches, key);
}

void bp_roster_note_launch(struct bp_roster *roster, int pid, const char *program)
{
    count_launch(roster, pid, program, 1);
}

static void take_entry(struct bp_roster *roster, struct bp_roster_entry entry, const char *path)
{
    g_autofree char *program = g_strndup(path, entry.path_size);
    if (entry.news != BP_ROSTER_USES_BLOCKS) {
        count_launch(roster, entry.pid, program, entry.news == BP_ROSTER_LAUNCHED ? 1 : -1);
        return;
    }
    struct run run = {entry.pid, g_steal_pointer(&program), g_get_real_time(),
                      .caveat = entry.caveat < BP_CAVEAT_COUNT ? entry.caveat : BP_CAVEAT_LOST};
    g_array_append_val(roster->users, run);
}

/* Each entry is written whole, so all that the pipe holds ends with one. */
void bp_roster_read(struct bp_roster *roster)
{
    int waiting = 0;
    ioctl(roster->pipe, FIONREAD, &waiting);
    g_autofree char *bytes = g_malloc((size_t)waiting + 1);
    ssize_t got = read(roster->pipe, bytes, (size_t)waiting);
    size_t size = (size_t)MAX(got, 0), at = 0;
    for (struct bp_roster_entry entry; at + sizeof entry <= size;
         at += sizeof entry + entry.path_size) {
        memcpy(&entry, bytes + at, sizeof entry);
        if (at + sizeof entry + entry.path_size <= size)
            take_entry(roster, entry, bytes + at + sizeof entry);
    }
}

static void add_process(struct bp_profile *profile, const struct run *run, enum bp_caveat caveat)
{
    struct stat file = {0};
    g_autofree char *path = g_canonicalize_filename(run->program, "/");
    stat(path, &file);
    int32_t executable = bp_profile_add_module(profile, path, "", file.st_size, file.st_mtime);
    *BP_APPEND(profile->processes, profile->process_count) =
        (struct bp_process){.origin = "",
                            .name = bp_profile_text(profile, bp_base_name(path)),
                            .executable = executable,
                            .caveats = 1U << caveat,
                            .pid = MAX(run->pid, 0),
                            .started_us = run->time_us,
                            .first_site = profile->site_count,
                            .first_misuse = profile->misuse_count,
                            .first_leak = profile->leak_count};
}

static void add_users_without_profile(const struct bp_roster *roster, struct bp_profile *profile)
{
    g_autoptr(GHashTable) profiles_by_pid = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < profile->process_count; i++) {
        void *pid = GINT_TO_POINTER(profile->processes[i].pid);
        g_hash_table_insert(profiles_by_pid, pid,
                            (char *)g_hash_table_lookup(profiles_by_pid, pid) + 1);
    }
    for (size_t i = 0; i < roster->users->len; i++) {
        const struct run *run = &g_array_index(roster->users, struct run, i);
        char *left = g_hash_table_lookup(profiles_by_pid, GINT_TO_POINTER(run->pid));
        if (left && run->caveat == BP_CAVEAT_LOST)
            g_hash_table_insert(profiles_by_pid, GINT_TO_POINTER(run->pid), left - 1);
        else
            add_process(profile, run, run->caveat);
    }
}

static int by_time(gconstpointer a, gconstpointer b)
{
    return BP_COMPARE(((const struct run *)a)->time_us, ((const struct run *)b)->time_us);
}

/* Such a program never had the preload, so only its file can say whether that matters. */
static void add_unsettled_launches(const struct bp_roster *roster, struct bp_profile *profile)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GList) runs = g_list_sort(g_hash_table_get_values(roster->launches), by_time);
    for (const GList *item = runs; item; item = item->next) {
        const struct run *run = item->data;
        if (run->balance <= 0 || g_str_has_prefix(run->program, "/proc/"))
            continue;
        struct bp_program_file *file = g_hash_table_lookup(files, run->program);
        if (!file) {
            *(file = g_new(struct bp_program_file, 1)) = bp_inspect_program(run->program);
            g_hash_table_insert(files, run->program, file);
        }
        if (file->uses_blocks)
            add_process(profile, run,
                        file->is_static       ? BP_CAVEAT_STATIC
                        : file->is_privileged ? BP_CAVEAT_PRIVILEGED
                                              : BP_CAVEAT_NOT_PRELOADED);
    }
}

void bp_roster_add_missing(const struct bp_roster *roster, struct bp_profile *profile)
{
    add_users_without_profile(roster, profile);
    add_unsettled_launches(roster, profile);
}
