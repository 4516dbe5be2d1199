/* Reads a core file. What it leaves out of mapped files is read from those files. */
#include "analyzer/base/array.h"
#include "analyzer/base/processes.h"
#include "analyzer/image/arch/registers.h"
#include "analyzer/image/sources.h"
#include "analyzer/symbols/elf_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/procfs.h>

struct core {
    struct bp_outside_image *outside;
    const struct bp_thread_format *format;
    Elf *elf;
    const char *bytes;
    size_t size, segment_count;
};

static bool is_range(uint64_t start, uint64_t size)
{
    return size && start % BP_SMALLEST_PAGE == 0 && size % BP_SMALLEST_PAGE == 0 &&
           !(start >> BP_MOST_ADDRESS_BITS) && !(size >> BP_MOST_ADDRESS_BITS);
}

/* A count and a page size; for each file its start, end and offset in pages; then the paths. */
static bool read_file_list(struct core *core, const char *note, size_t size)
{
    uint64_t head[2], entry[3];
    if (size < sizeof head)
        return false;
    memcpy(head, note, sizeof head);
    if (head[0] > (size - sizeof head) / sizeof entry)
        return false;
    const char *path = note + sizeof head + head[0] * sizeof entry;
    for (uint64_t i = 0; i < head[0]; i++) {
        const char *end = memchr(path, '\0', (size_t)(note + size - path));
        memcpy(entry, note + sizeof head + i * sizeof entry, sizeof entry);
        if (!end || !is_range(entry[0], entry[1] - entry[0]))
            return false;
        bool is_gone = g_str_has_suffix(path, BP_DELETED);
        bp_outside_image_add_file(
            core->outside, (struct bp_mapped_file){
                               {entry[0], entry[1]},
                               entry[2] * head[1],
                               g_strndup(path, strlen(path) - (is_gone ? strlen(BP_DELETED) : 0)),
                               is_gone ? NULL : g_strdup(path)});
        path = end + 1;
    }
    return true;
}

static bool read_note(struct core *core, unsigned type, const char *note, size_t size)
{
    struct bp_outside_image *outside = core->outside;
    GArray *threads = outside->threads;
    /* Up to the registers, these two are alike on every 64-bit processor. */
    const size_t status_size = offsetof(struct elf_prstatus, pr_reg);
    struct elf_prstatus status;
    struct elf_prpsinfo process;
    struct bp_outside_thread thread = {.format = core->format};
    if (type == NT_PRSTATUS && size >= status_size) {
        memcpy(&status, note, status_size);
        thread.id = status.pr_pid;
        bp_thread_add_registers(&thread, type, note + status_size, size - status_size);
        g_array_append_val(threads, thread);
    } else if (type == NT_PRPSINFO && size >= sizeof process) {
        memcpy(&process, note, sizeof process);
        outside->pid = outside->inner_pid = process.pr_pid;
        outside->ppid = process.pr_ppid;
    } else if (type == NT_AUXV) {
        outside->entry_point = bp_entry_point_in(note, size);
    } else if (threads->len) {
        bp_thread_add_registers(&g_array_index(threads, struct bp_outside_thread, threads->len - 1),
                                type, note, size);
    }
    return type != NT_FILE || read_file_list(core, note, size);
}

static bool is_kernels(const char *name, size_t size)
{
    return (size == sizeof "CORE" && memcmp(name, "CORE", size) == 0) ||
           (size == sizeof "LINUX" && memcmp(name, "LINUX", size) == 0);
}

static bool read_notes(struct core *core, const GElf_Phdr *segment)
{
    Elf_Data *data =
        elf_getdata_rawchunk(core->elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_NHDR);
    GElf_Nhdr header;
    size_t name, contents;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &header, &name, &contents));) {
        const char *notes = data->d_buf;
        if (is_kernels(notes + name, header.n_namesz) &&
            !read_note(core, header.n_type, notes + contents, header.n_descsz))
            return false;
    }
    return data;
}

static int by_start(const void *left, const void *right)
{
    return BP_COMPARE(((const struct bp_range *)left)->start,
                      ((const struct bp_range *)right)->start);
}

static const struct bp_mapped_file *file_at(const struct core *core, uintptr_t address)
{
    GArray *files = core->outside->files;
    return bp_array_find(&(struct bp_array){files->data, files->len, files->len},
                         sizeof(struct bp_mapped_file), address);
}

/* A core has the untouched pages of a mapping too. */
static void fill(struct bp_region_copy *copy, const char *bytes, size_t size, bool may_be_root)
{
    static const char blank[BP_SMALLEST_PAGE];
    for (size_t at = 0; at + BP_SMALLEST_PAGE <= size; at += BP_SMALLEST_PAGE) {
        if (memcmp(bytes + at, blank, BP_SMALLEST_PAGE) != 0)
            copy->has_data[at / BP_SMALLEST_PAGE] = may_be_root;
        if (memcmp(bytes + at, copy->bytes + at, BP_SMALLEST_PAGE) != 0)
            memcpy(copy->bytes + at, bytes + at, BP_SMALLEST_PAGE);
    }
}

/* How much of a binary's first page is its headers and its build ID. Its code may be patched. */
static size_t identifying_size(const char *page)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    memcpy(&header, page, sizeof header);
    size_t size = sizeof header;
    for (size_t i = 0, at = header.e_phoff;
         i < header.e_phnum && at <= BP_SMALLEST_PAGE - sizeof segment; i++, at += sizeof segment) {
        memcpy(&segment, page + at, sizeof segment);
        size = MAX(size, at + sizeof segment);
        if (segment.p_type == PT_NOTE && segment.p_offset < BP_SMALLEST_PAGE &&
            segment.p_filesz <= BP_SMALLEST_PAGE - segment.p_offset)
            size = MAX(size, segment.p_offset + segment.p_filesz);
    }
    return size;
}

/* The kernel keeps the first page of each binary, which tells whether its file is still the same.
 */
static void forget_if_replaced(struct core *core, const struct bp_mapped_file *file,
                               const struct bp_region_copy *copy, const char *bytes)
{
    if (file->offset || memcmp(bytes, ELFMAG, SELFMAG) != 0 ||
        !memcmp(bytes, copy->bytes, identifying_size(bytes)))
        return;
    for (guint i = 0; i < core->outside->files->len; i++) {
        struct bp_mapped_file *other =
            &g_array_index(core->outside->files, struct bp_mapped_file, i);
        if (strcmp(other->path, file->path) == 0)
            g_clear_pointer(&other->own_path, g_free);
    }
}

static void add_segment(struct core *core, const GElf_Phdr *segment)
{
    const struct bp_mapped_file *file = file_at(core, segment->p_vaddr);
    struct bp_mapped_file part = file ? *file : (struct bp_mapped_file){0};
    part.offset += segment->p_vaddr - part.range.start;
    struct bp_region_copy *copy = bp_outside_image_reserve(core->outside, segment->p_memsz, &part);
    const char *bytes = core->bytes + segment->p_offset;
    struct bp_region region = {.range = {segment->p_vaddr, segment->p_vaddr + segment->p_memsz},
                               .is_writable = segment->p_flags & PF_W,
                               .is_executable = segment->p_flags & PF_X,
                               .is_anonymous = !file};
    if (!copy)
        return;
    if (file && segment->p_filesz >= BP_SMALLEST_PAGE && !region.is_writable)
        forget_if_replaced(core, &part, copy, bytes);
    fill(copy, bytes, segment->p_filesz, !file || !region.is_executable);
    bp_outside_image_add_region(core->outside, region, copy);
}

/* gcore has no segment for what it leaves out. */
static void add_files_left_out(struct core *core)
{
    struct bp_outside_image *outside = core->outside;
    bp_array_sort_by_address(&outside->image.regions, sizeof(struct bp_region));
    size_t dumped = outside->image.regions.count;
    for (guint i = 0; i < outside->files->len; i++) {
        struct bp_mapped_file file = g_array_index(outside->files, struct bp_mapped_file, i);
        const struct bp_region *first =
            bp_array_find(&(struct bp_array){outside->image.regions.items, dumped, dumped},
                          sizeof *first, file.range.start);
        if (first) {
            file.offset += first->range.end - file.range.start;
            file.range.start = first->range.end;
        }
        struct bp_region_copy *copy =
            file.range.start < file.range.end
                ? bp_outside_image_reserve(outside, file.range.end - file.range.start, &file)
                : NULL;
        if (copy)
            bp_outside_image_add_region(outside, (struct bp_region){.range = file.range}, copy);
    }
    bp_array_sort_by_address(&outside->image.regions, sizeof(struct bp_region));
}

static bool regions_overlap(const struct bp_image *image)
{
    uintptr_t end = 0;
    BP_EACH (const struct bp_region, region, image->regions) {
        if (region->range.start < end)
            return true;
        end = region->range.end;
    }
    return false;
}

static bool check_segments(struct core *core, struct bp_error *err)
{
    GElf_Ehdr header;
    GElf_Phdr segment;
    if (!gelf_getehdr(core->elf, &header) || header.e_type != ET_CORE)
        return bp_fail(err, "it is not a core file");
    core->format = bp_thread_format_of(header.e_machine);
    if (!core->format || gelf_getclass(core->elf) != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB)
        return bp_fail(err, "it is from a processor other than x86-64 and aarch64");
    core->outside->image.machine = core->format->machine;
    if (elf_getphdrnum(core->elf, &core->segment_count) != 0 ||
        core->segment_count < header.e_phnum % PN_XNUM)
        return bp_fail(err, "the core file is truncated");
    for (size_t i = 0; i < core->segment_count; i++) {
        if (!gelf_getphdr(core->elf, (int)i, &segment))
            return bp_fail(err, "the core file is damaged");
        if (segment.p_filesz &&
            (segment.p_offset > core->size || segment.p_filesz > core->size - segment.p_offset)) {
            bp_fail(err, "the core file is truncated");
            return bp_error_mend(err,
                                 "make it again, with room on the disk and 'ulimit -c unlimited'");
        }
        if (segment.p_type == PT_NOTE && !read_notes(core, &segment))
            return bp_fail(err, "the core file's notes are damaged");
    }
    return core->outside->threads->len || bp_fail(err, "the core file has no threads");
}

static bool read_core(struct core *core, struct bp_error *err)
{
    if (!check_segments(core, err))
        return false;
    g_array_sort(core->outside->files, by_start);
    GElf_Phdr segment;
    for (size_t i = 0; i < core->segment_count && gelf_getphdr(core->elf, (int)i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_R &&
            is_range(segment.p_vaddr, segment.p_memsz) && segment.p_filesz <= segment.p_memsz)
            add_segment(core, &segment);
    }
    add_files_left_out(core);
    return !regions_overlap(&core->outside->image) ||
           bp_fail(err, "the core file is damaged: its mappings overlap");
}

struct bp_outside_image *bp_read_core(const char *path, struct bp_error *err)
{
    struct stat status;
    g_autoptr(bp_outside_image) outside = bp_outside_image_new();
    outside->is_core = true;
    errno = 0;
    struct core core = {.outside = outside, .elf = bp_elf_open(path, &status)};
    int cause = errno;
    core.bytes = elf_rawfile(core.elf, &core.size);
    bool is_read = core.bytes
                       ? read_core(&core, err)
                       : bp_fail(err, "%s", cause ? g_strerror(cause) : "it is not a core file");
    elf_end(core.elf);
    if (is_read)
        return g_steal_pointer(&outside);
    bp_error_context(err, "cannot read %s", path);
    return NULL;
}
