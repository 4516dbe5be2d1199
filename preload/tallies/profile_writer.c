#include "preload/tallies/profile_writer.h"
#include "preload/base/memory.h"
#include "preload/format/json_writer.h"
#include "preload/format/state_reader.h"
#include "preload/host/files.h"
#include "preload/tallies/output.h"
#include "preload/tallies/state_file.h"
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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
