#include "preload/leaks/pages.h"
#include "preload/arch/readable.h"
#include "preload/host/files.h"
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WINDOW = 512, FROM_FILE_BIT = 61, SWAPPED_BIT = 62 };

static int page_map = -1;
static uintptr_t window_start;
static uint64_t window[WINDOW];

struct listing {
    struct bp_array *mappings;
    bool failed;
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_device(const char *path)
{
    return starts_with(path, "[v") ||
           (starts_with(path, "/dev/") && !starts_with(path, "/dev/zero") &&
            !starts_with(path, "/dev/shm/"));
}

/* "start-end rwxp offset device inode path" */
static void add_mapping(char *line, void *argument)
{
    struct listing *listing = argument;
    struct bp_mapping mapping;
    mapping.range.start = strtoul(line, &line, 16);
    mapping.range.end = strtoul(line + 1, &line, 16);
    const char *access = line + 1, *path = line + strcspn(line, "/[");
    mapping.is_writable = access[1] == 'w';
    mapping.is_shared = access[3] == 's';
    mapping.is_anonymous = *path != '/';
    mapping.is_brk = strcmp(path, "[heap]") == 0;
    if (access[0] != 'r' || is_device(path) ||
        !(mapping.is_writable || mapping.is_anonymous || page_map >= 0))
        return;
    struct bp_mapping *added = bp_array_add(listing->mappings, sizeof *added);
    if (added)
        *added = mapping;
    listing->failed |= !added;
}

/* Through thread-self, since the process's own entries are empty once its main thread has left. */
bool bp_pages_open(struct bp_array *mappings)
{
    struct listing listing = {mappings, false};
    page_map = open("/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
    window_start = UINTPTR_MAX;
    return bp_each_line("/proc/thread-self/maps", add_mapping, &listing) && !listing.failed;
}

void bp_pages_close(void)
{
    if (page_map >= 0)
        close(page_map);
    page_map = -1;
}

/* A process that has changed user may not open its page map. Then every page is read. */
bool bp_page_has_data(uintptr_t address, bool is_shared)
{
    uintptr_t page = address / BP_PAGE, start = page - page % WINDOW;
    if (window_start != start && page_map >= 0 &&
        pread(page_map, window, sizeof window, (off_t)(start * sizeof *window)) == sizeof window)
        window_start = start;
    uint64_t entry = window[page % WINDOW];
    bool is_untouched = !(entry >> SWAPPED_BIT) || (entry >> FROM_FILE_BIT & 1 && !is_shared);
    return !(window_start == start && is_untouched) && bp_page_is_readable(address);
}
