#include "analyzer/launch/launch.h"

#include "analyzer/launch/child.h"
#include "analyzer/launch/environment.h"
#include "analyzer/launch/program_file.h"
#include "analyzer/profile/load.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A server that root starts may become another user, and must still be able to write. Its folder is
 * then open to all, but has a random name inside one that nobody else can list. */
static bool make_folder(struct bp_launch *launch, struct bp_error *err)
{
    /* The path is absolute, since the command may change its folder. */
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    g_autofree char *outer = g_build_filename(parent, "blockprof-XXXXXX", NULL);
    g_autofree char *secret = g_uuid_string_random();
    if (g_mkdtemp(outer))
        launch->folder = g_build_filename(outer, secret, NULL);
    if (launch->folder && mkdir(launch->folder, 0700) == 0 &&
        (geteuid() != 0 || (chmod(launch->folder, 01733) == 0 && chmod(outer, 0711) == 0)))
        return true;
    bp_fail(err, "cannot make a folder in %s: %s", parent, g_strerror(errno));
    return bp_error_mend(err, "set TMPDIR to a folder that can be written");
}

bool bp_launch(char *const *command, const struct bp_launch_options *options,
               struct bp_launch *launch, struct bp_error *err)
{
    char *found = g_find_program_in_path(command[0]);
    *launch = (struct bp_launch){.program = found ? found : g_strdup(command[0]),
                                 .wait_status = W_EXITCODE(BP_EXIT_ERROR, 0)};
    if (!make_folder(launch, err) || !bp_roster_open(&launch->roster, launch->folder, err))
        return false;
    g_auto(GStrv) environment = bp_profiling_environment(launch, options, err);
    if (!environment)
        return false;
    int cause = bp_child_run(launch, command, environment);
    if (!cause)
        return true;
    launch->wait_status =
        W_EXITCODE(cause == ENOENT ? BP_EXIT_NOT_FOUND : BP_EXIT_CANNOT_EXECUTE, 0);
    if (cause == ENOENT && found)
        return bp_fail(err, "cannot run %s: its interpreter is missing", command[0]);
    if (cause != ENOENT || strchr(command[0], '/'))
        return bp_fail(err, "cannot run %s: %s", command[0], g_strerror(cause));
    bp_fail(err, "cannot run %s: command not found", command[0]);
    return access(command[0], X_OK) == 0 && bp_error_mend(err, "did you mean ./%s?", command[0]);
}

/* A process cannot record every ending, but its parent sees it. */
static void record_ending(const struct bp_launch *launch, struct bp_profile *profile)
{
    int status = launch->wait_status;
    for (size_t i = 0; i < profile->process_count; i++) {
        struct bp_process *process = &profile->processes[i];
        if (process->pid == launch->pid && process->ending == BP_ENDING_UNKNOWN) {
            process->ending = WIFSIGNALED(status) ? BP_ENDING_SIGNAL : BP_ENDING_EXIT;
            process->status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
        }
    }
}

struct bp_profile *bp_launch_collect(struct bp_launch *launch, struct bp_error *err)
{
    /* First, so that no process is heard of whose profile is yet to be made. */
    bp_roster_read(&launch->roster);
    g_autoptr(GPtrArray) files = bp_list_profiles(launch->folder, err);
    g_autoptr(bp_profile) profile = bp_profile_new();
    if (!files || !bp_profile_load(profile, (char **)files->pdata, files->len, err))
        return NULL;
    if (access(launch->roster.path, F_OK) != 0) {
        bp_fail(err, "%s was removed, so runs may be missing", launch->roster.path);
        bp_error_mend(err, "keep cleaners away from TMPDIR");
        return NULL;
    }
    record_ending(launch, profile);
    bp_roster_add_missing(&launch->roster, profile);
    return g_steal_pointer(&profile);
}

void bp_launch_explain_silence(const struct bp_launch *launch, struct bp_error *err)
{
    struct bp_program_file file = bp_inspect_program(launch->program);
    if (file.is_static) {
        bp_fail(err, "nothing was profiled: %s is statically linked, so it ignores LD_PRELOAD",
                launch->program);
        bp_error_mend(err, "link it without -static");
    } else if (file.is_privileged) {
        bp_fail(err,
                "nothing was profiled: %s is setuid, setgid or has capabilities, so it ignores "
                "LD_PRELOAD",
                launch->program);
        bp_error_mend(err, "profile a copy without those privileges");
    } else {
        bp_fail(err, "nothing was profiled: no process used Blocks");
        bp_error_mend(err, "run a program that is built with -fblocks or uses Dispatch, "
                           "and keep LD_PRELOAD in its environment");
    }
}

static void remove_folder(const char *folder)
{
    enum { ATTEMPTS = 10 }; /* what the command left running may still add files */
    for (int attempt = 0; attempt < ATTEMPTS && rmdir(folder) != 0 && errno == ENOTEMPTY;
         attempt++) {
        g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            unlink(path);
        }
    }
    g_autofree char *outer = g_path_get_dirname(folder);
    rmdir(outer);
}

static void release(struct bp_launch *launch)
{
    bp_roster_close(&launch->roster);
    g_clear_pointer(&launch->folder, g_free);
    g_clear_pointer(&launch->program, g_free);
    bp_child_release_signals();
}

void bp_launch_finish(struct bp_launch *launch)
{
    if (launch->folder)
        remove_folder(launch->folder);
    release(launch);
}

void bp_launch_keep(struct bp_launch *launch, struct bp_error *err)
{
    if (g_file_test(launch->folder, G_FILE_TEST_IS_DIR))
        bp_error_mend(err, "what was recorded is kept in %s", launch->folder);
    release(launch);
}
