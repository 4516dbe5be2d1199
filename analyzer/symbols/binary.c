#include "analyzer/symbols/binary.h"

#include "analyzer/base/text.h"
#include "analyzer/symbols/debuginfod.h"
#include "analyzer/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

struct search {
    const struct bp_module *module;
    const struct bp_symbol_options *options;
    struct bp_binary binary;
    char *program_path, *debug_path;
    const char *link; /* the program's .gnu_debuglink, or NULL */
    GElf_Word link_checksum;
    bool saw_another_build;
};

static bool has_recorded_id(const struct search *search, Elf *elf)
{
    g_autofree char *build_id = bp_elf_build_id(elf);
    return strcmp(build_id, search->module->build_id) == 0;
}

static void try_program(struct search *search, const char *folder, const char *name)
{
    if (search->binary.program)
        return;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    Elf *elf = bp_elf_open(path, &status);
    if (!elf)
        return;
    const struct bp_module *module = search->module;
    bool same_file = status.st_size == module->size && status.st_mtime == module->mtime;
    if (has_recorded_id(search, elf) && (module->build_id[0] || same_file)) {
        search->binary.program = elf;
        search->program_path = g_steal_pointer(&path);
        search->binary.built = status.st_mtime;
        search->link = dwelf_elf_gnu_debuglink(elf, &search->link_checksum);
    } else {
        search->saw_another_build = true;
        elf_end(elf);
    }
}

static bool belongs_to_program(const struct search *search, Elf *debug)
{
    if (search->module->build_id[0])
        return has_recorded_id(search, debug);
    size_t size;
    const char *bytes = elf_rawfile(debug, &size);
    return search->link && bytes && crc32_z(0, (const Bytef *)bytes, size) == search->link_checksum;
}

static bool has_dwarf(const struct search *search)
{
    return bp_elf_has_dwarf(search->binary.program) || bp_elf_has_dwarf(search->binary.debug);
}

static void try_debug_file(struct search *search, const char *folder, const char *name)
{
    if (!name || has_dwarf(search))
        return;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    Elf *elf = bp_elf_open(path, &status);
    bool useful = bp_elf_has_dwarf(elf) || bp_elf_section_of_type(elf, SHT_SYMTAB);
    if (!useful || !belongs_to_program(search, elf)) {
        elf_end(elf);
        return;
    }
    elf_end(search->binary.debug);
    search->binary.debug = elf;
    g_free(search->debug_path);
    search->debug_path = g_steal_pointer(&path);
    search->binary.built = status.st_mtime;
}

static void try_debug_files_in(struct search *search, const char *folder, const char *file_name)
{
    g_autofree char *with_suffix = g_strconcat(file_name, ".debug", NULL);
    try_debug_file(search, folder, search->link);
    try_debug_file(search, folder, with_suffix);
    try_debug_file(search, folder, file_name);
}

/* A tree of debug files, laid out as GDB expects, or a plain folder of them. */
static void try_debug_tree(struct search *search, const char *tree, const char *disk_path)
{
    const char *id = search->module->build_id;
    g_autofree char *by_id = id[0] ? g_strdup_printf(".build-id/%.2s/%s.debug", id, id + 2) : NULL;
    g_autofree char *folder = g_path_get_dirname(disk_path);
    g_autofree char *mirrored = g_build_filename(tree, folder, NULL);
    try_debug_file(search, tree, by_id);
    try_debug_files_in(search, mirrored, bp_base_name(disk_path));
    try_debug_files_in(search, tree, bp_base_name(disk_path));
}

static void search_under(struct search *search, const char *root, const char *disk_path)
{
    g_autofree char *path = g_build_filename(root, disk_path, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *hidden = g_build_filename(folder, ".debug", NULL);
    g_autofree char *system_tree = g_build_filename(root, SYSTEM_DEBUG_DIR, NULL);
    try_program(search, "", path);
    try_debug_files_in(search, folder, bp_base_name(path));
    try_debug_files_in(search, hidden, bp_base_name(path));
    try_debug_tree(search, system_tree, disk_path);
}

static void search_for(struct search *search, const char *disk_path)
{
    const struct bp_symbol_options *options = search->options;
    if (options->sysroot)
        search_under(search, options->sysroot, disk_path);
    search_under(search, "", disk_path);
    for (size_t i = 0; i < options->debug_dirs.count; i++) {
        try_program(search, options->debug_dirs.items[i], bp_base_name(disk_path));
        try_debug_tree(search, options->debug_dirs.items[i], disk_path);
    }
}

static void open_dwarf(struct search *search)
{
    struct bp_binary *binary = &search->binary;
    const char *path = bp_elf_has_dwarf(binary->debug) ? search->debug_path : search->program_path;
    binary->dwarf = bp_dwarf_open(path);
    binary->package = bp_dwarf_package_open(search->program_path ? search->program_path : path);
}

struct bp_binary bp_binary_open(const struct bp_module *module,
                                const struct bp_symbol_options *options, bool wants_dwarf)
{
    struct search search = {.module = module, .options = options};
    for (size_t i = 0; i < module->disk_paths->len && !has_dwarf(&search); i++)
        search_for(&search, module->disk_paths->pdata[i]);
    if (options->debuginfod && module->build_id[0] && !has_dwarf(&search)) {
        g_autofree char *fetched = bp_debuginfod_fetch(module->build_id);
        try_debug_file(&search, "", fetched);
    }
    if (wants_dwarf && has_dwarf(&search))
        open_dwarf(&search);
    g_free(search.program_path);
    g_free(search.debug_path);
    struct bp_binary binary = search.binary;
    binary.level = binary.dwarf                     ? BP_SYMBOLS_LINES
                   : binary.program || binary.debug ? BP_SYMBOLS_NAMES
                   : search.saw_another_build       ? BP_SYMBOLS_REBUILT
                                                    : BP_SYMBOLS_MISSING;
    return binary;
}

void bp_binary_close(struct bp_binary *binary)
{
    bp_dwarf_package_close(binary->package);
    dwarf_end(binary->dwarf);
    elf_end(binary->debug);
    elf_end(binary->program);
}
