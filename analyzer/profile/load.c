#include "analyzer/profile/load.h"

#include "analyzer/base/file.h"
#include "analyzer/base/index_map.h"
#include "analyzer/base/json_arena.h"
#include "analyzer/base/progress.h"
#include "analyzer/profile/decode.h"
#include "analyzer/profile/limits.h"
#include "preload/format/state_reader.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>

enum { MIB_SHIFT = 20 };

static json_t *explain_bad_json(const json_error_t *fault, const char *text, struct bp_error *err)
{
    enum json_error_code code = json_error_code(fault);
    if (code == json_error_stack_overflow)
        bp_fail(err, "it is nested deeper than the limit of %d levels", JSON_PARSER_MAX_DEPTH);
    else if (*text != '{')
        bp_fail(err, "not a blockprof profile: it is neither a JSON object nor a state file");
    else if (code == json_error_premature_end_of_input)
        bp_fail(err, "the profile is truncated: its JSON ends early, at line %d", fault->line);
    else
        bp_fail(err, "invalid JSON at line %d, column %d: %s", fault->line, fault->column,
                fault->text);
    return NULL;
}

struct feed {
    const char *text;
    size_t size, given;
};

static size_t feed_parser(void *buffer, size_t room, void *context)
{
    struct feed *feed = context;
    size_t size = MIN(room, feed->size - feed->given);
    memcpy(buffer, feed->text + feed->given, size);
    if ((feed->given + size) >> MIB_SHIFT != feed->given >> MIB_SHIFT)
        bp_progress("MiB parsed", feed->given >> MIB_SHIFT, feed->size >> MIB_SHIFT);
    feed->given += size;
    return size;
}

/* What jansson would need, roughly: learning that by parsing would take seconds and gigabytes. */
static size_t estimate_memory(const char *text, const char *end)
{
    static const uint8_t bytes_for[256] = {[','] = 32, ['['] = 104, ['{'] = 200};
    size_t total = 0;
    for (; text < end; text++)
        total += bytes_for[(uint8_t)*text];
    return total;
}

static json_t *parse_json(const char *text, size_t size, struct bp_error *err)
{
    static const char byte_order_mark[3] = {'\xef', '\xbb', '\xbf'};
    const char *end = text + size;
    if (size >= sizeof byte_order_mark && !memcmp(text, byte_order_mark, sizeof byte_order_mark))
        text += sizeof byte_order_mark;
    const char *first = text;
    while (first < end && g_ascii_isspace(*first))
        first++;
    if (first == end) {
        bp_fail(err, "the file is empty");
        return NULL;
    }
    if (estimate_memory(first, end) >> MIB_SHIFT > BP_MAX_PARSE_MIB) {
        bp_fail(err, "it has too many values to read within the limit of %d MiB of memory",
                BP_MAX_PARSE_MIB);
        return NULL;
    }
    json_error_t fault;
    struct feed feed = {text, (size_t)(end - text), 0};
    json_t *document =
        json_load_callback(feed_parser, &feed, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &fault);
    return document ? document : explain_bad_json(&fault, first, err);
}

static json_t *parse_state(const void *bytes, size_t size, struct bp_error *err)
{
    const char *cause = NULL;
    json_t *document = bp_state_to_profile(bytes, size, &cause);
    if (!document)
        bp_fail(err, "%s", cause);
    return document;
}

/* `spent` is freed as soon as the bytes are parsed, which lowers the peak. It may be NULL. */
static bool load_bytes(struct bp_profile *profile, const char *origin, const void *bytes,
                       size_t size, void *spent, struct bp_error *err)
{
    bp_json_arena_begin((size_t)BP_MAX_PARSE_MIB << MIB_SHIFT);
    json_t *document =
        bp_is_state(bytes, size) ? parse_state(bytes, size, err) : parse_json(bytes, size, err);
    g_free(spent);
    bool loaded = bp_json_arena_ran_out()
                      ? bp_fail(err,
                                "reading it needs more memory than is free, or than the limit "
                                "of %d MiB",
                                BP_MAX_PARSE_MIB)
                      : document && bp_decode(profile, origin, document, err);
    bp_json_arena_end();
    return loaded || bp_error_context(err, "%s", origin);
}

bool bp_profile_load_bytes(struct bp_profile *profile, const char *origin, const void *bytes,
                           size_t size, struct bp_error *err)
{
    return load_bytes(profile, origin, bytes, size, NULL, err);
}

/* A pid may have been reused, or be another machine's: the process must still map this file. */
static bool still_writes(int64_t pid, const struct stat *state)
{
    if (pid <= 0 || pid > INT32_MAX || kill((pid_t)pid, 0) != 0)
        return false;
    g_autofree char *path = g_strdup_printf("/proc/%" PRId64 "/maps", pid);
    g_autofree char *inode = g_strdup_printf(" %ju ", (uintmax_t)state->st_ino);
    g_autofree char *maps = NULL;
    return !g_file_get_contents(path, &maps, NULL, NULL) || strstr(maps, inode);
}

static bool is_state_file(const char *path, const struct stat *status)
{
    FILE *file = S_ISREG(status->st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char start[64];
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return bp_is_state(start, size);
}

static bool load_file(struct bp_profile *profile, const char *path, const struct stat *status,
                      struct bp_error *err)
{
    bool is_state = is_state_file(path, status);
    size_t limit_mib = is_state ? BP_MAX_STATE_MIB : BP_MAX_FILE_MIB;
    size_t size, first = profile->process_count;
    char *bytes = bp_read_file(path, limit_mib << MIB_SHIFT, &size, err);
    if (!bytes || !load_bytes(profile, path, bytes, size, bytes, err))
        return false;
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
    g_autofree char *key =
        g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    size_t count = g_hash_table_size(seen);
    if ((size_t)bp_text_map_intern(seen, key, count) < count)
        return true;
    return load_file(profile, found, &status, err);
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
    g_autoptr(GHashTable) seen = bp_text_map_new();
    bool loaded = true;
    for (size_t i = 0; loaded && i < count; i++)
        loaded = add_files(files, paths[i], err);
    for (size_t i = 0; loaded && i < files->len; i++) {
        bp_progress("reading profiles", i, files->len);
        loaded = load_once(profile, files->pdata[i], seen, err);
    }
    return loaded;
}
