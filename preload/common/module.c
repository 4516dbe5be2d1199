#include "preload/common/module.h"
#include <string.h>

struct bp_range bp_segment_contents(const struct bp_loaded_module *module, size_t index,
                                    unsigned flags)
{
    const ElfW(Phdr) *segment = &module->segments[index];
    uintptr_t start = module->bias + segment->p_vaddr;
    bool wanted = segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags;
    return (struct bp_range){start, start + (wanted ? segment->p_filesz : 0)};
}

/* Only where addresses are fixed can one be stored without a relocation, in read-only data. That
 * has a segment to itself, unless an old linker put it with the code. */
struct bp_range bp_segment_addresses(const struct bp_loaded_module *module, size_t index)
{
    const ElfW(Phdr) *segment = &module->segments[index];
    bool is_only_code = segment->p_flags & PF_X && segment->p_offset;
    return bp_segment_contents(module, index, module->bias || is_only_code ? PF_R | PF_W : PF_R);
}

struct bp_range bp_segment_around(const struct bp_loaded_module *module, uintptr_t address,
                                  unsigned flags)
{
    for (size_t i = 0; module && i < module->segment_count; i++) {
        struct bp_range contents = bp_segment_contents(module, i, flags);
        if (bp_within(&contents, address))
            return contents;
    }
    return (struct bp_range){0};
}

bool bp_module_holds(const struct bp_loaded_module *module, uintptr_t address, unsigned flags)
{
    return bp_segment_around(module, address, flags).start != 0;
}

struct bp_range bp_build_id_among(const void *notes, const ElfW(Phdr) * segment)
{
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (uintptr_t at = (uintptr_t)notes, end = at + segment->p_filesz;
         at + sizeof(ElfW(Nhdr)) <= end;) {
        const ElfW(Nhdr) *note = (const void *)at;
        uintptr_t text = bp_round_up(at + sizeof *note + note->n_namesz, alignment);
        if (note->n_type == NT_GNU_BUILD_ID && text + note->n_descsz <= end &&
            note->n_namesz == sizeof ELF_NOTE_GNU &&
            !memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU))
            return (struct bp_range){text, text + note->n_descsz};
        at = bp_round_up(text + note->n_descsz, alignment);
    }
    return (struct bp_range){0};
}

struct bp_range bp_module_build_id(const struct bp_loaded_module *module)
{
    struct bp_range id = {0};
    for (size_t i = 0; i < module->segment_count && !id.start; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        uintptr_t notes = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_NOTE && bp_module_holds(module, notes, PF_R))
            id = bp_build_id_among((const void *)notes, segment);
    }
    return id;
}
