#include "analyzer/profile/profile_file.h"

#include "analyzer/base/file.h"
#include "analyzer/base/huge_pages.h"
#include "analyzer/profile/limits.h"
#include "preload/format/state_reader.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

enum { MIB_SHIFT = 20 };

/* The header is not read again: by then it might count records that the bytes lack. */
static char *read_part_in_use(int file, const struct bp_state_header *header, size_t *size)
{
    *size = MIN(header->used, header->file_size);
    char *bytes = *size >= sizeof *header && *size <= (size_t)BP_MAX_STATE_MIB << MIB_SHIFT
                      ? bp_in_huge_pages(g_try_malloc(*size), *size)
                      : NULL;
    if (*size > BP_CHUNK_SIZE)
        posix_fadvise(file, 0, 0, POSIX_FADV_NORMAL);
    size_t rest = *size - sizeof *header;
    if (bytes && read(file, mempcpy(bytes, header, sizeof *header), rest) != (ssize_t)rest)
        g_clear_pointer(&bytes, g_free);
    return bytes;
}

/* NULL for any other file, and for a state file that cannot be read like this. */
static char *read_state(const char *path, size_t *size, bool *is_state)
{
    struct stat status;
    struct bp_state_header header;
    int file = bp_open_regular_file(path, &status);
    if (file < 0)
        return NULL;
    /* Most of a small state file is a hole, which reading ahead would fill with zeros. */
    posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM);
    ssize_t got = read(file, &header, sizeof header);
    *is_state = got > 0 && bp_is_state(&header, (size_t)got);
    char *bytes = *is_state && got == sizeof header && header.used <= (uint64_t)status.st_size
                      ? read_part_in_use(file, &header, size)
                      : NULL;
    close(file);
    return bytes;
}

char *bp_read_profile_file(const char *path, size_t *size, struct bp_error *err)
{
    bool is_state = false;
    char *state = read_state(path, size, &is_state);
    size_t limit_mib = is_state ? BP_MAX_STATE_MIB : BP_MAX_FILE_MIB;
    return state ? state : bp_read_file(path, limit_mib << MIB_SHIFT, size, err);
}
