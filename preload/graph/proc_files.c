#include "preload/graph/proc_files.h"
#include "preload/host/files.h"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FROM_FILE_BIT = 61, SWAPPED_BIT = 62 };

struct listing {
    void (*visit)(const struct bp_maps_line *, void *);
    void *argument;
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_device(const char *path)
{
    return (starts_with(path, "[v") && !starts_with(path, "[vdso]")) ||
           (starts_with(path, "/dev/") && !starts_with(path, "/dev/zero") &&
            !starts_with(path, "/dev/shm/"));
}

/* "start-end rwxp offset device inode path" */
static void parse_mapping(char *text, void *argument)
{
    const struct listing *listing = argument;
    struct bp_maps_line line = {0};
    line.region.range.start = strtoul(text, &text, 16);
    line.region.range.end = strtoul(text + 1, &text, 16);
    const char *access = text + 1;
    line.offset = strtoul(text + strlen(" rwxp"), &text, 16);
    line.inode = strtoul(strchrnul(text + 1, ' '), &text, 10);
    line.path = text + strspn(text, " ");
    line.region.is_writable = access[1] == 'w';
    line.region.is_executable = access[2] == 'x';
    line.region.is_shared = access[3] == 's';
    line.region.is_anonymous = *line.path != '/' || starts_with(line.path, "/anon_hugepage");
    line.region.is_brk = strcmp(line.path, "[heap]") == 0;
    if (access[0] == 'r' && !is_device(line.path))
        listing->visit(&line, listing->argument);
}

bool bp_each_mapping(const char *folder, void (*visit)(const struct bp_maps_line *, void *),
                     void *argument)
{
    char path[64];
    (void)snprintf(path, sizeof path, "%s/maps", folder);
    return bp_each_line(path, parse_mapping, &(struct listing){visit, argument});
}

void bp_page_map_open(struct bp_page_map *map, const char *folder)
{
    char path[64];
    (void)snprintf(path, sizeof path, "%s/pagemap", folder);
    map->file = open(path, O_RDONLY | O_CLOEXEC);
    map->first_page = UINTPTR_MAX;
}

void bp_page_map_close(struct bp_page_map *map)
{
    if (map->file >= 0)
        close(map->file);
    map->file = -1;
}

bool bp_page_is_untouched(struct bp_page_map *map, const struct bp_region *region,
                          uintptr_t address)
{
    uintptr_t page = address / (size_t)getpagesize(), first = page - page % BP_PAGE_MAP_WINDOW;
    if (map->first_page != first && map->file >= 0 &&
        pread(map->file, map->entries, sizeof map->entries,
              (off_t)(first * sizeof *map->entries)) == sizeof map->entries)
        map->first_page = first;
    if (map->first_page != first)
        return !region->is_writable && !region->is_anonymous;
    uint64_t entry = map->entries[page % BP_PAGE_MAP_WINDOW];
    return !(entry >> SWAPPED_BIT) || (entry >> FROM_FILE_BIT & 1 && !region->is_shared);
}
