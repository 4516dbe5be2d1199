/* Copies a running process. Touching our own pages takes longer than filling them, so that is done
 * first, while the process runs. */
#include "analyzer/base/array.h"
#include "analyzer/base/processes.h"
#include "analyzer/base/text.h"
#include "analyzer/image/hold.h"
#include "analyzer/image/sources.h"
#include "preload/graph/kernel.h"
#include "preload/graph/proc_files.h"

#include <elf.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { LONGEST_RUN = 4 << 20, HUGE_PAGE = 2 << 20, MOST_WORKERS = 8 };

/* Pages that the process has written. */
struct run {
    uintptr_t address;
    struct bp_region_copy *copy;
    size_t offset, size;
};

struct copying {
    struct bp_outside_image *outside;
    char folder[48];
    pid_t reader; /* a thread that is still there */
    bool is_held;
    struct bp_page_map page_map;
    GHashTable *prepared; /* copies, by their mapping */
    GArray *delicate_code;
    struct run *runs;
    size_t run_count;
    gint next_run;
    int failure; /* an errno */
};

static bool is_same_file(const char *path, uint64_t inode)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_ino == inode;
}

/* Only map_files reaches a deleted file, and only for root. Inode numbers differ on overlays. */
static char *own_path_of(const struct copying *copying, const struct bp_maps_line *line)
{
    g_autofree char *mapping =
        g_strdup_printf("/proc/%d/map_files/%" G_GINTPTR_MODIFIER "x-%" G_GINTPTR_MODIFIER "x",
                        copying->outside->pid, line->region.range.start, line->region.range.end);
    g_autofree char *in_its_root = g_strconcat(copying->folder, "/root", line->path, NULL);
    if (is_same_file(line->path, line->inode))
        return g_strdup(line->path);
    if (access(mapping, R_OK) == 0)
        return g_steal_pointer(&mapping);
    return access(in_its_root, R_OK) == 0 ? g_steal_pointer(&in_its_root) : NULL;
}

static struct bp_mapped_file file_of(const struct copying *copying, const struct bp_maps_line *line)
{
    size_t length =
        strlen(line->path) - (g_str_has_suffix(line->path, BP_DELETED) ? strlen(BP_DELETED) : 0);
    return (struct bp_mapped_file){line->region.range, line->offset, g_strndup(line->path, length),
                                   own_path_of(copying, line)};
}

/* Of a file that we cannot open, such as an upgraded library, the process's pages are the only
 * copy. */
static void list_runs(struct copying *copying, const struct bp_region *region,
                      struct bp_region_copy *copy, bool wants_all)
{
    struct run *run = NULL;
    for (size_t offset = 0; offset < region->range.end - region->range.start;
         offset += BP_SMALLEST_PAGE) {
        uintptr_t address = region->range.start + offset;
        bool is_written = !bp_page_is_untouched(&copying->page_map, region, address);
        if (!is_written && !wants_all)
            continue;
        copy->has_data[offset / BP_SMALLEST_PAGE] = is_written && copying->is_held;
        if (!run || run->offset + run->size != offset || run->size == LONGEST_RUN)
            *(run = BP_APPEND(copying->runs, copying->run_count)) =
                (struct run){address, copy, offset, 0};
        run->size += BP_SMALLEST_PAGE;
    }
}

static bool is_delicate(const char *path)
{
    const char *name = bp_base_name(path);
    return bp_role_of_file(path) == BP_MODULE_LIBC || strstr(name, "malloc") ||
           g_str_has_prefix(name, "libblockprof") || g_str_has_prefix(name, "libBlocksRuntime");
}

/* A heap grows at its end, and so keeps its copy if that has room. */
static struct bp_region_copy *copy_for(struct copying *copying, const struct bp_maps_line *line,
                                       const struct bp_mapped_file *file)
{
    size_t size = line->region.range.end - line->region.range.start;
    char *key = g_strdup_printf("%p %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT,
                                (void *)line->region.range.start, line->inode, line->offset);
    struct bp_region_copy *copy = g_hash_table_lookup(copying->prepared, key);
    if (!copy || copy->size < size) {
        size_t room = line->region.is_anonymous && !copying->is_held ? size / 4 + HUGE_PAGE : 0;
        copy = bp_outside_image_reserve(copying->outside,
                                        bp_round_up(size + room, BP_SMALLEST_PAGE), file);
    }
    g_hash_table_insert(copying->prepared, key, copy);
    return copy;
}

static void add_mapping(const struct bp_maps_line *line, void *argument)
{
    struct copying *copying = argument;
    const struct bp_mapped_file *file =
        line->region.is_anonymous
            ? NULL
            : bp_outside_image_add_file(copying->outside, file_of(copying, line));
    struct bp_region_copy *copy = copy_for(copying, line, file);
    if (!copy)
        return;
    bool is_unreachable_module = file && !file->own_path && !line->region.is_shared;
    list_runs(copying, &line->region, copy,
              is_unreachable_module || strcmp(line->path, "[vdso]") == 0);
    if (copying->is_held)
        bp_outside_image_add_region(copying->outside, line->region, copy);
    else if (line->region.is_executable && is_delicate(line->path))
        g_array_append_val(copying->delicate_code, line->region.range);
}

static void touch(const struct run *run)
{
    char *bytes = run->copy->bytes + run->offset;
    if (run->size >= HUGE_PAGE)
        madvise(bytes, run->size, MADV_HUGEPAGE);
    madvise(bytes, run->size, MADV_POPULATE_WRITE);
}

/* A page may be unreadable, as a guard or past the end of its file. */
static void fill(struct copying *copying, const struct run *run)
{
    for (size_t done = 0; done < run->size;) {
        struct iovec ours = {run->copy->bytes + run->offset + done, run->size - done};
        struct iovec theirs = {(void *)(run->address + done), ours.iov_len};
        ssize_t got = process_vm_readv(copying->reader, &ours, 1, &theirs, 1, 0);
        if (got < 0 && errno != EFAULT) {
            g_atomic_int_set(&copying->failure, errno);
            return;
        }
        done += got > 0 ? (size_t)got : BP_SMALLEST_PAGE;
    }
}

static void *do_runs(void *argument)
{
    struct copying *copying = argument;
    for (size_t i; (i = (size_t)g_atomic_int_add(&copying->next_run, 1)) < copying->run_count;) {
        if (copying->is_held)
            fill(copying, &copying->runs[i]);
        else
            touch(&copying->runs[i]);
    }
    return NULL;
}

static void go_through_memory(struct copying *copying)
{
    g_snprintf(copying->folder, sizeof copying->folder, "/proc/%d/task/%d", copying->outside->pid,
               copying->reader);
    g_array_set_size(copying->outside->files, 0);
    copying->run_count = copying->next_run = 0;
    bp_page_map_open(&copying->page_map, copying->folder);
    if (!bp_each_mapping(copying->folder, add_mapping, copying) && copying->is_held)
        copying->failure = errno;
    bp_page_map_close(&copying->page_map);
    GThread *workers[MOST_WORKERS];
    guint count = MIN(g_get_num_processors(), MOST_WORKERS) - 1;
    for (guint i = 0; i < count; i++)
        workers[i] = g_thread_new("copier", do_runs, copying);
    do_runs(copying);
    for (guint i = 0; i < count; i++)
        g_thread_join(workers[i]);
}

static void copy_held(void *argument, GArray *threads, bool has_all)
{
    struct copying *copying = argument;
    struct bp_outside_image *outside = copying->outside;
    g_array_append_vals(outside->threads, threads->data, threads->len);
    outside->caveats |= has_all ? 0 : 1U << BP_CAVEAT_UNSTOPPED_THREAD;
    copying->reader = g_array_index(threads, struct bp_outside_thread, 0).id;
    copying->is_held = true;
    go_through_memory(copying);
    int process = (int)syscall(SYS_pidfd_open, outside->pid, 0);
    bp_image_add_kernel_words(&outside->image, copying->folder, process < 0 ? INT32_MAX : process);
    if (process >= 0)
        close(process);
}

static void describe_process(struct copying *copying)
{
    struct bp_outside_image *outside = copying->outside;
    g_autofree char *path = g_build_filename(copying->folder, "auxv", NULL), *vector = NULL;
    gsize size;
    if (g_file_get_contents(path, &vector, &size, NULL))
        outside->entry_point = bp_entry_point_in(vector, size);
    outside->ppid = (pid_t)MAX(bp_process_status(outside->pid, "PPid"), 0);
    outside->inner_pid = bp_process_inner_pid(outside->pid);
}

/* The main thread may have left, and its entries are then empty. */
static pid_t last_thread(pid_t pid)
{
    g_autoptr(GArray) threads = bp_process_threads(pid);
    return threads->len ? g_array_index(threads, pid_t, threads->len - 1) : pid;
}

struct bp_outside_image *bp_copy_process(pid_t pid, struct bp_error *err)
{
    g_autoptr(bp_outside_image) outside = bp_outside_image_new();
    g_autoptr(GHashTable) prepared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) delicate_code = g_array_new(FALSE, FALSE, sizeof(struct bp_range));
    outside->pid = pid;
    struct copying copying = {.outside = outside,
                              .reader = last_thread(pid),
                              .prepared = prepared,
                              .delicate_code = delicate_code};
    go_through_memory(&copying);
    if (outside->is_too_large) {
        g_free(copying.runs);
        return g_steal_pointer(&outside);
    }
    describe_process(&copying);
    bool was_held =
        bp_hold_process(&(struct bp_hold){pid, delicate_code, copy_held, &copying}, err);
    g_free(copying.runs);
    if (was_held && copying.failure)
        bp_fail(err, "cannot read the memory of process %d: %s", pid, g_strerror(copying.failure));
    return was_held && !copying.failure ? g_steal_pointer(&outside) : NULL;
}
