/* preload/leaks/pages.h: the process's memory map, and which pages are worth reading.
 * Call exclusively, with files, and with the other threads stopped. */
#pragma once
#include "preload/base/memory.h"

struct bp_mapping {
    struct bp_range range;
    bool is_shared, is_anonymous, is_writable, is_brk;
};

/* Fills `mappings` with those that may hold the program's pointers, in address order. */
bool bp_pages_open(struct bp_array *mappings);
void bp_pages_close(void);

/* False for a page that cannot be read, or that the process has never written. */
bool bp_page_has_data(uintptr_t address, bool is_shared);
