#include "preload/tallies/output.h"
#include "preload/format/profile_format.h"
#include "preload/host/files.h"
#include "preload/host/settings.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_IN_PATH = 100, MOST_ATTEMPTS = 100000, ROOM = 2 * PATH_MAX + 64 };

static char anchor[PATH_MAX], profile_path[ROOM], state_path[ROOM + sizeof BP_STATE_SUFFIX];

const char *bp_program_name(void)
{
    const char *executed = (const char *)getauxval(AT_EXECFN);
    return basename(executed ? executed : "program");
}

void bp_output_anchor(void)
{
    if (bp_settings.output[0] != '/' && getcwd(anchor, sizeof anchor - 1))
        anchor[strlen(anchor)] = '/';
}

const char *bp_output_profile_path(void)
{
    return *state_path ? profile_path : NULL;
}

const char *bp_output_state_path(void)
{
    return *state_path ? state_path : NULL;
}

void bp_output_forget(void)
{
    *state_path = '\0';
}

int bp_output_create(const char *path)
{
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

void bp_output_give_up(int error)
{
    bp_notice("cannot write %s: %s; the program runs on without a profile", profile_path,
              strerrordesc_np(error));
    bp_output_forget();
}

static bool append_expanded(char *path, const char *pattern)
{
    char program[NAME_IN_PATH];
    (void)snprintf(program, sizeof program, "%s", bp_program_name());
    size_t used = strlen(path);
    return bp_expand_output(pattern, program, getpid(), path + used, ROOM - used);
}

/* Returns 0 or an error number. A folder stands for the default name inside it. */
static int find_wanted_path(char *wanted)
{
    struct stat existing;
    (void)snprintf(wanted, ROOM, "%s", anchor);
    if (!append_expanded(wanted, bp_settings.output))
        return ENAMETOOLONG;
    if (stat(wanted, &existing) != 0 || S_ISREG(existing.st_mode))
        return 0;
    if (!S_ISDIR(existing.st_mode))
        return ESPIPE;
    return append_expanded(wanted, "/" BP_DEFAULT_OUTPUT) ? 0 : ENAMETOOLONG;
}

/* out.json, then out.PID.json, then out.PID.2.json and so on. */
static void name_attempt(const char *wanted, unsigned attempt)
{
    const char *extension = strrchr(basename(wanted), '.');
    if (!extension || strcmp(extension, ".json") != 0)
        extension = strchr(wanted, '\0');
    char pid[16] = "", count[16] = "";
    bool has_pid = strstr(bp_settings.output, "%p");
    if (attempt > 1 && !has_pid)
        (void)snprintf(pid, sizeof pid, ".%d", getpid());
    if (attempt > (has_pid ? 1 : 2))
        (void)snprintf(count, sizeof count, ".%u", attempt - !has_pid);
    (void)snprintf(profile_path, ROOM, "%.*s%s%s%s", (int)(extension - wanted), wanted, pid, count,
                   extension);
    (void)snprintf(state_path, sizeof state_path, "%s" BP_STATE_SUFFIX, profile_path);
}

/* A finishing process renames its profile into place before it removes its state file, so whoever
 * creates the state file and then finds no profile has the name to itself. */
static int claim_attempt(void)
{
    struct stat existing;
    int file = bp_output_create(state_path);
    if (file < 0 || lstat(profile_path, &existing) != 0)
        return file;
    close(file);
    unlink(state_path);
    errno = EEXIST;
    return -1;
}

int bp_output_claim(void)
{
    char wanted[ROOM];
    /* A setuid program would put a file of its owner's wherever its caller chose to stand. */
    if (getauxval(AT_SECURE) || strcmp(bp_settings.output, "/dev/null") == 0)
        return -1;
    int error = find_wanted_path(wanted);
    name_attempt(wanted, 1);
    for (unsigned attempt = 1; !error || (error == EEXIST && attempt < MOST_ATTEMPTS); attempt++) {
        name_attempt(wanted, attempt);
        int file = claim_attempt();
        if (file >= 0)
            return file;
        error = errno;
    }
    bp_output_give_up(error);
    return -1;
}
