#include "preload/tallies/profile_writer.h"
#include "preload/base/memory.h"
#include "preload/format/state_reader.h"
#include "preload/host/files.h"
#include "preload/host/launch.h"
#include "preload/host/settings.h"
#include "preload/tallies/balance.h"
#include "preload/tallies/catalog.h"
#include "preload/tallies/output.h"
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 256, REUSED_CLASSES = 2048, BUFFER_SIZE = 64 * 1024 };

static struct bp_arena json_memory;
static void *free_pieces[REUSED_CLASSES];

struct sink {
    int file;
    size_t used;
    char buffer[BUFFER_SIZE];
};

/* Only on request, even the first: a program that sets its title may put anything there. */
static void record_arguments(void)
{
    char *const *arguments = bp_launch_arguments();
    size_t count = bp_word_at(bp_launch_stack());
    for (size_t i = 0; i < count && i < MOST_ARGUMENTS && arguments[i]; i++)
        bp_record_add(BP_RECORD_ARGUMENT, &(struct bp_record){0}, sizeof(struct bp_record),
                      arguments[i]);
}

void bp_profile_describe_process(void)
{
    bp_clock_start();
    bp_header->pid = (uint32_t)getpid();
    bp_header->ppid = (uint32_t)getppid();
    (void)snprintf(bp_header->name, sizeof bp_header->name, "%s", bp_program_name());
    bp_header->executable = bp_catalog_module(bp_module_of(_r_debug.r_map));
    if (bp_settings.arguments)
        record_arguments();
}

/* jansson frees as much as it keeps, nearly all in small pieces. Each starts with its size class.
 */
static void *allocate(size_t size)
{
    size_t size_class = (size + sizeof(size_t) - 1) / sizeof(size_t) + 1;
    void **reused = size_class < REUSED_CLASSES ? free_pieces[size_class] : NULL;
    if (reused) {
        free_pieces[size_class] = *reused;
        return reused;
    }
    size_t *piece = bp_arena_take(&json_memory, (size_class + 1) * sizeof *piece);
    if (!piece)
        return NULL;
    *piece = size_class;
    return piece + 1;
}

static void release(void *piece)
{
    size_t size_class = ((size_t *)piece)[-1];
    if (size_class < REUSED_CLASSES) {
        *(void **)piece = free_pieces[size_class];
        free_pieces[size_class] = piece;
    }
}

static bool flush(struct sink *sink)
{
    size_t used = sink->used;
    sink->used = 0;
    return bp_write_all(sink->file, sink->buffer, used);
}

static int emit(const char *text, size_t size, void *argument)
{
    struct sink *sink = argument;
    if (size > BUFFER_SIZE - sink->used)
        return flush(sink) && bp_write_all(sink->file, text, size) ? 0 : -1;
    memcpy(sink->buffer + sink->used, text, size);
    sink->used += size;
    return 0;
}

/* Returns NULL, or why not. */
static const char *write_atomically(const json_t *profile)
{
    char partial[3 * PATH_MAX];
    (void)snprintf(partial, sizeof partial, "%s.partial", bp_output_profile_path());
    struct sink sink = {.file = bp_output_create(partial)};
    if (sink.file < 0)
        return strerrordesc_np(errno);
    errno = ENOMEM;
    bool written = json_dump_callback(profile, emit, &sink, JSON_COMPACT) == 0 &&
                   emit("\n", 1, &sink) == 0 && flush(&sink);
    if (close(sink.file) == 0 && written && rename(partial, bp_output_profile_path()) == 0)
        return NULL;
    const char *cause = strerrordesc_np(errno);
    unlink(partial);
    return cause;
}

static void save(void *removed)
{
    size_t size;
    const char *cause = strerrordesc_np(ENOMEM);
    void *state = bp_state_copy(&size);
    json_set_alloc_funcs(allocate, release);
    json_object_seed(1); /* it would open /dev/urandom, and our keys are constants */
    json_t *profile = state ? bp_state_to_profile(state, size, &cause) : NULL;
    if (profile)
        cause = write_atomically(profile);
    if (cause)
        bp_notice("cannot write %s: %s; `blockprof report` can read %s instead, if it exists",
                  bp_output_profile_path(), cause, bp_output_state_path());
    else
        *(bool *)removed = unlink(bp_output_state_path()) == 0;
    bp_arena_free(&json_memory);
    memset(free_pieces, 0, sizeof free_pieces);
    bp_memory_unmap(state);
}

bool bp_profile_save(void)
{
    bool removed = false;
    if (bp_output_profile_path())
        bp_with_files(save, &removed);
    return removed;
}
