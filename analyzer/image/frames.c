#include "analyzer/image/frames.h"

#include "analyzer/image/frame_rules.h"
#include "analyzer/image/modules.h"

#include <glib.h>
#include <string.h>

/* An ELF file that holds nothing but the segment with a module's unwind table. */
struct table {
    char *file;
    Elf *elf;
    Dwarf_CFI *rules;
};

struct file_start {
    Elf64_Ehdr header;
    Elf64_Phdr contents, index;
};

struct bp_frame_reader {
    struct bp_image *image;
    GHashTable *tables;  /* by module */
    uintptr_t code_mask; /* a signature takes the bits that no address in the process needs */
};

static void free_table(void *argument)
{
    struct table *table = argument;
    if (table->rules)
        dwarf_cfi_end(table->rules);
    elf_end(table->elf);
    g_free(table->file);
    g_free(table);
}

struct bp_frame_reader *bp_frame_reader_new(struct bp_image *image)
{
    struct bp_frame_reader *reader = g_new(struct bp_frame_reader, 1);
    *reader =
        (struct bp_frame_reader){image, g_hash_table_new_full(NULL, NULL, NULL, free_table), 0};
    BP_EACH (const struct bp_region, region, image->regions)
        while (reader->code_mask < region->range.end - 1)
            reader->code_mask = reader->code_mask * 2 + 1;
    elf_version(EV_CURRENT);
    return reader;
}

void bp_frame_reader_free(struct bp_frame_reader *reader)
{
    g_hash_table_unref(reader->tables);
    g_free(reader);
}

/* The index says where the rules start, as a distance from its second word. */
static uintptr_t start_of_table(struct bp_image *image, uintptr_t index)
{
    uintptr_t rules =
        index + sizeof(int32_t) + (uintptr_t)(int32_t)(bp_image_word(image, index) >> 32);
    return MIN(index, rules);
}

/* The module's own file may be gone, and the vDSO has none. */
static struct table *read_table(struct bp_image *image, const struct bp_image_module *module)
{
    enum { LARGEST = 1 << 30 };
    struct table *table = g_new0(struct table, 1);
    const Elf64_Ehdr *header = BP_IMAGE_AT(image, module->extent.start, Elf64_Ehdr);
    const Elf64_Phdr *index = bp_module_segment(image, module, PT_GNU_EH_FRAME);
    if (!header || !index)
        return table;
    uintptr_t start = start_of_table(image, module->bias + index->p_vaddr) & -sizeof start;
    const struct bp_region *region = bp_image_region(image, start);
    size_t size = region ? MIN(region->range.end - start, LARGEST) : 0;
    if (!size || !(table->file = g_try_malloc(sizeof(struct file_start) + size)))
        return table;
    struct file_start *file = (struct file_start *)table->file;
    *file = (struct file_start){*header,
                                {.p_type = PT_LOAD,
                                 .p_offset = sizeof *file,
                                 .p_vaddr = start - module->bias,
                                 .p_filesz = size},
                                *index};
    file->header.e_phoff = sizeof file->header;
    file->header.e_phnum = 2;
    file->header.e_shoff = file->header.e_shnum = file->header.e_shstrndx = 0;
    file->index.p_offset = sizeof *file + index->p_vaddr - file->contents.p_vaddr;
    memcpy(file + 1, bp_image_bytes(image, start, size), size);
    table->elf = elf_memory(table->file, sizeof *file + size);
    table->rules = dwarf_getcfi_elf(table->elf);
    return table;
}

/* To be freed with free(), or NULL. */
static Dwarf_Frame *rules_at(struct bp_frame_reader *reader, uintptr_t pc)
{
    struct bp_image_module *module = bp_image_module(reader->image, pc);
    if (!module)
        return NULL;
    struct table *table = g_hash_table_lookup(reader->tables, module);
    if (!table)
        g_hash_table_insert(reader->tables, module, table = read_table(reader->image, module));
    Dwarf_Frame *rules = NULL;
    return dwarf_cfi_addrframe(table->rules, pc - module->bias, &rules) == 0 ? rules : NULL;
}

static uintptr_t read_word(void *image, uintptr_t address)
{
    return bp_image_word(image, address);
}

bool bp_frame_reader_step(void *argument, struct bp_registers *registers)
{
    struct bp_frame_reader *reader = argument;
    const struct bp_machine *machine = reader->image->machine;
    struct bp_registers callee = *registers;
    if (!bp_leave_signal_frame(machine, registers, read_word, reader->image)) {
        Dwarf_Frame *rules = rules_at(reader, callee.value[BP_REGISTER_PC]);
        bool is_followed = rules && bp_follow_frame_rules(reader->image, rules, &callee, registers);
        free(rules);
        if (!is_followed)
            return false;
    }
    registers->value[BP_REGISTER_PC] &= reader->code_mask;
    return bp_registers_settle(machine, &callee, registers);
}
