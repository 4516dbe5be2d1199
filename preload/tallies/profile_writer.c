#include "preload/tallies/profile_writer.h"
#include "preload/base/memory.h"
#include "preload/format/json_writer.h"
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

enum { MOST_ARGUMENTS = 256 };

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

static bool write_to_file(void *file, const void *bytes, size_t size)
{
    return bp_write_all(*(int *)file, bytes, size);
}

/* Returns NULL, or why not. */
static const char *write_atomically(struct bp_entry_source *source, struct bp_json_writer *writer)
{
    char partial[3 * PATH_MAX];
    (void)snprintf(partial, sizeof partial, "%s.partial", bp_output_profile_path());
    int file = bp_output_create(partial);
    if (file < 0)
        return strerrordesc_np(errno);
    writer->write = write_to_file;
    writer->file = &file;
    bool written = bp_write_json_profile(writer, source);
    if (close(file) == 0 && written && rename(partial, bp_output_profile_path()) == 0)
        return NULL;
    const char *cause = source->fault ? "the state file is damaged" : strerrordesc_np(errno);
    unlink(partial);
    return cause;
}

static void save(void *removed)
{
    struct bp_state_bytes bytes = {.pieces = &bp_chunks[bp_header->base / BP_CHUNK_UNITS],
                                   .piece_bits = __builtin_ctz(BP_CHUNK_SIZE),
                                   .size = bp_header->used,
                                   .in_memory = true,
                                   .passed = bp_state_set_aside};
    const char *cause = strerrordesc_np(ENOMEM);
    struct bp_json_writer *writer =
        *bytes.pieces ? bp_memory_map(sizeof *writer + bp_state_source_room(bytes.size)) : NULL;
    struct bp_entry_source *source = writer ? bp_state_source(bytes, writer + 1, &cause) : NULL;
    if (source)
        cause = write_atomically(source, writer);
    if (cause)
        bp_notice("cannot write %s: %s; `blockprof report` can read %s instead, if it exists",
                  bp_output_profile_path(), cause, bp_output_state_path());
    else
        *(bool *)removed = unlink(bp_output_state_path()) == 0;
    bp_memory_unmap(writer);
}

bool bp_profile_save_as_json(void)
{
    bool removed = false;
    if (bp_output_profile_path())
        bp_with_files(save, &removed);
    return removed;
}
