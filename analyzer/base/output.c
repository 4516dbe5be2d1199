#include "analyzer/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool bp_is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

/* The kernel's own links to open descriptors are the only links that are followed. */
static bool is_written_directly(const char *path)
{
    struct stat status;
    return g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
           g_str_has_prefix(path, "/proc/self/fd/") ||
           (lstat(path, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode)));
}

static bool cannot_write(const char *path, int cause, struct bp_error *err)
{
    return bp_fail(err, "cannot write %s: %s", bp_is_standard_output(path) ? "the output" : path,
                   g_strerror(cause));
}

static int open_temporary(struct bp_output *output, enum bp_output_access access)
{
    struct stat status;
    if (!output->path[0]) {
        errno = ENOENT;
        return -1;
    }
    if (lstat(output->path, &status) == 0 && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return -1;
    }
    g_autofree char *folder = g_path_get_dirname(output->path);
    output->temporary = g_build_filename(folder, BP_TEMPORARY_PREFIX "XXXXXX", NULL);
    return g_mkstemp_full(output->temporary, O_WRONLY | O_CLOEXEC, (int)access);
}

bool bp_output_open(struct bp_output *output, const char *path, enum bp_output_access access,
                    struct bp_error *err)
{
    *output = (struct bp_output){.stream = stdout, .path = path};
    if (bp_is_standard_output(path))
        return true;
    int descriptor = is_written_directly(path) ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
                                               : open_temporary(output, access);
    output->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (output->stream)
        return true;
    cannot_write(path, errno, err);
    g_clear_pointer(&output->temporary, g_free);
    return false;
}

bool bp_output_check(const char *path, struct bp_error *err)
{
    if (bp_is_standard_output(path))
        return true;
    if (is_written_directly(path))
        return access(path, W_OK) == 0 || cannot_write(path, errno, err);
    struct bp_output output;
    if (!bp_output_open(&output, path, BP_OUTPUT_PRIVATE, err))
        return false;
    bp_output_discard(&output);
    return true;
}

bool bp_output_spares(const char *path, char *const *inputs, size_t count, struct bp_error *err)
{
    struct stat target, input;
    if (bp_is_standard_output(path) || lstat(path, &target) != 0 || !S_ISREG(target.st_mode))
        return true;
    for (size_t i = 0; i < count; i++) {
        if (stat(inputs[i], &input) == 0 && input.st_dev == target.st_dev &&
            input.st_ino == target.st_ino) {
            bp_fail(err, "writing %s would replace a file that is being read", path);
            return bp_error_mend(err, "give the output another name");
        }
    }
    return true;
}

int bp_output_format(int chosen, const char *path, const char *const *extensions)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (int i = 0; chosen < 0 && dot && extensions[i]; i++) {
        if (strcmp(dot + 1, extensions[i]) == 0)
            return i;
    }
    return MAX(chosen, 0);
}

void bp_output_discard(struct bp_output *output)
{
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    g_free(output->temporary);
    *output = (struct bp_output){0};
}

bool bp_output_close(struct bp_output *output, struct bp_error *err)
{
    /* A reader that has seen enough, such as head, is no failure, even if SIGPIPE is ignored. */
    bool written = (fflush(output->stream) == 0 && !ferror(output->stream)) || errno == EPIPE;
    if (written && output->stream != stdout)
        written = fclose(g_steal_pointer(&output->stream)) == 0;
    if (written && output->temporary)
        written = rename(output->temporary, output->path) == 0;
    if (written)
        g_clear_pointer(&output->temporary, g_free);
    else
        cannot_write(output->path, errno, err);
    bp_output_discard(output);
    return written;
}

bool bp_is_capable_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
