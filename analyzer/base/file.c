#include "analyzer/base/file.h"

#include "analyzer/base/huge_pages.h"
#include "analyzer/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

enum { LEAST_BUFFER = 64 << 10 };

/* Returns 0 or an errno. The buffer has a spare byte, whose filling shows that there is more. */
static int read_stream(FILE *file, size_t limit, char **bytes, size_t *size)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0)
        return errno;
    if ((size_t)status.st_size > limit)
        return EFBIG;
    for (size_t room = MAX((size_t)status.st_size, LEAST_BUFFER); *size <= limit; room *= 2) {
        room = MIN(room, limit);
        char *larger = bp_in_huge_pages(g_try_realloc(*bytes, room + 1), room);
        if (!larger)
            return ENOMEM;
        *bytes = larger;
        *size += fread(larger + *size, 1, room + 1 - *size, file);
        if (ferror(file))
            return errno;
        if (*size <= room) {
            larger[*size] = '\0';
            return 0;
        }
    }
    return EFBIG;
}

char *bp_read_file(const char *path, size_t limit, size_t *size, struct bp_error *err)
{
    g_autofree char *bytes = NULL;
    *size = 0;
    FILE *file = fopen(path, "rbe");
    int cause = file ? read_stream(file, limit, &bytes, size) : errno;
    if (file)
        fclose(file);
    if (cause == EFBIG)
        bp_fail(err, "%s is larger than the limit of %s", path, bp_bytes((int64_t)limit).text);
    else if (cause)
        bp_fail(err, "cannot read %s: %s", path, g_strerror(cause));
    return cause ? NULL : g_steal_pointer(&bytes);
}

int bp_open_regular_file(const char *path, struct stat *status)
{
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

size_t bp_byte_order_mark_size(const char *text, size_t size)
{
    static const char mark[] = {'\xef', '\xbb', '\xbf'};
    return size >= sizeof mark && memcmp(text, mark, sizeof mark) == 0 ? sizeof mark : 0;
}
