/* preload/graph/proc_files.h: what /proc tells of a process whose threads are stopped.
 * `folder` is /proc/self, or that of one thread: the process's own entries are empty once its main
 * thread has left. */
#pragma once
#include "preload/graph/image.h"

struct bp_maps_line {
    struct bp_region region;
    uint64_t offset, inode;
    const char *path; /* or "[stack]", or "" */
};

/* Visits the mappings that can be read without touching a device. False if there is no list. */
bool bp_each_mapping(const char *folder, void (*visit)(const struct bp_maps_line *, void *),
                     void *argument);

enum { BP_PAGE_MAP_WINDOW = 512 };

struct bp_page_map {
    int file; /* -1 if it cannot be opened, as after a change of user */
    uintptr_t first_page;
    uint64_t entries[BP_PAGE_MAP_WINDOW];
};

void bp_page_map_open(struct bp_page_map *map, const char *folder);
void bp_page_map_close(struct bp_page_map *map);

/* True for a page that the process is known never to have written. */
bool bp_page_is_untouched(struct bp_page_map *map, const struct bp_region *region,
                          uintptr_t address);
