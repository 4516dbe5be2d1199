/* The loader has the processor check the targets of branches in a module that asks for it. */
#include "preload/arch/code.h"
#include <sys/auxv.h>
#include <sys/mman.h>

/* As linkers write it: one note, whose first property has the processor's features. */
struct features_note {
    ElfW(Nhdr) header;
    char name[sizeof ELF_NOTE_GNU];
    uint32_t type, size, features;
};

int bp_code_protection(const struct bp_loaded_module *module)
{
    for (size_t i = 0; i < module->segment_count && getauxval(AT_HWCAP2) & HWCAP2_BTI; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        const struct features_note *note = (const void *)(module->bias + segment->p_vaddr);
        if (segment->p_type == PT_GNU_PROPERTY && segment->p_filesz >= sizeof *note &&
            note->type == GNU_PROPERTY_AARCH64_FEATURE_1_AND &&
            note->features & GNU_PROPERTY_AARCH64_FEATURE_1_BTI)
            return PROT_EXEC | PROT_BTI;
    }
    return PROT_EXEC;
}
