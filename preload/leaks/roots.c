#include "preload/leaks/roots.h"
#include "preload/arch/cpu.h"
#include "preload/host/files.h"
#include "preload/host/modules.h"
#include "preload/host/symbols.h"
#include "preload/tallies/state_file.h"
#include "runtime/pool.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct bp_array mappings, excluded;
static bool failed;

void bp_roots_exclude(struct bp_range range)
{
    struct bp_range *added = bp_array_add(&excluded, sizeof *added);
    if (added)
        *added = range;
    failed |= !added;
}

static void exclude_pool_mapping(void *start, size_t size, void *unused)
{
    (void)unused;
    bp_roots_exclude((struct bp_range){(uintptr_t)start, (uintptr_t)start + size});
}

bool bp_roots_open(void)
{
    const struct bp_loaded_module *own = bp_module_of(bp_own_link_map());
    failed = !own;
    if (own)
        bp_roots_exclude(own->extent);
    pool_each_mapping(exclude_pool_mapping, NULL);
    bp_state_each_mapping(bp_roots_exclude);
    return bp_pages_open(&mappings) && !failed;
}

void bp_roots_close(void)
{
    bp_pages_close();
    bp_array_free(&mappings);
    bp_array_free(&excluded);
}

const struct bp_array *bp_roots_mappings(void)
{
    return &mappings;
}

static void count_mapping(struct bp_range range)
{
    (void)range;
    bp_roots_exclude((struct bp_range){0});
}

/* Our mappings move as they grow, this list's included. So it is given its room first. */
static void exclude_own_memory(void)
{
    size_t count = excluded.count;
    bp_memory_each_mapping(count_mapping);
    excluded.count = count;
    bp_memory_each_mapping(bp_roots_exclude);
    bp_array_sort_by_address(&excluded, sizeof(struct bp_range));
}

static void visit_pages(struct bp_range range, const struct bp_mapping *mapping,
                        void (*visit)(struct bp_range, const struct bp_mapping *))
{
    for (uintptr_t at = range.start, end; at < range.end; at = end) {
        end = bp_round_up(at + 1, BP_PAGE) < range.end ? bp_round_up(at + 1, BP_PAGE) : range.end;
        if (bp_page_has_data(at, mapping->is_shared))
            visit((struct bp_range){at, end}, mapping);
    }
}

bool bp_roots_each(void (*visit)(struct bp_range part, const struct bp_mapping *mapping))
{
    exclude_own_memory();
    size_t next = 0, count = excluded.count; /* `visit` may add more, which apply next time */
    uintptr_t at = 0;
    for (size_t i = 0; i < mappings.count; i++) {
        const struct bp_mapping *mapping = (const struct bp_mapping *)mappings.items + i;
        at = at > mapping->range.start ? at : mapping->range.start;
        for (; next < count; next++) {
            struct bp_range gap = ((const struct bp_range *)excluded.items)[next];
            if (gap.start >= mapping->range.end)
                break;
            visit_pages((struct bp_range){at, gap.start}, mapping, visit);
            at = at > gap.end ? at : gap.end;
        }
        visit_pages((struct bp_range){at, mapping->range.end}, mapping, visit);
    }
    return !failed;
}

static void visit_epoll_entry(char *line, void *visit)
{
    const char *data = strstr(line, " data:");
    if (data)
        ((void (*)(uintptr_t))visit)(strtoul(data + strlen(" data:"), NULL, 16));
}

static void visit_descriptor(int descriptor, void *visit)
{
    static const char epoll[] = "anon_inode:[eventpoll]";
    char path[64], target[sizeof epoll] = "";
    (void)snprintf(path, sizeof path, "/proc/thread-self/fd/%d", descriptor);
    if (readlink(path, target, sizeof target - 1) < 0 || strcmp(target, epoll) != 0)
        return;
    (void)snprintf(path, sizeof path, "/proc/thread-self/fdinfo/%d", descriptor);
    bp_each_line(path, visit_epoll_entry, visit);
}

/* "signal: NUMBER/VALUE" */
static void visit_timer(char *line, void *visit)
{
    const char *value = strncmp(line, "signal:", strlen("signal:")) ? NULL : strchr(line, '/');
    if (value)
        ((void (*)(uintptr_t))visit)(strtoul(value + 1, NULL, 16));
}

void bp_roots_each_in_kernel(void (*visit)(uintptr_t word))
{
    bp_each_line("/proc/self/timers", visit_timer, (void *)visit);
    bp_each_numbered_file("/proc/thread-self/fd", visit_descriptor, (void *)visit);
}
