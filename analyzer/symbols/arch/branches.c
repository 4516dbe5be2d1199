#include "analyzer/symbols/arch/branches.h"

#include "analyzer/base/array.h"
#include "analyzer/symbols/arch/decoders.h"

struct bp_machine_code {
    const struct bp_decoder *decoder; /* may be NULL, and then there are no segments */
    struct bp_code_segment *segments;
    size_t segment_count;
    GHashTable *imports; /* symbol names, by the address of their slot in the GOT */
};

static void read_imports(struct bp_machine_code *code, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header, symbols_header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
        !gelf_getshdr(elf_getscn(elf, header.sh_link), &symbols_header))
        return;
    Elf_Data *entries = elf_getdata(section, NULL);
    Elf_Data *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
    GElf_Rela entry;
    GElf_Sym symbol;
    for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
        uint64_t type = GELF_R_TYPE(entry.r_info);
        if ((type == code->decoder->import_relocations[0] ||
             type == code->decoder->import_relocations[1]) &&
            gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
            g_hash_table_insert(code->imports, GSIZE_TO_POINTER(entry.r_offset),
                                elf_strptr(elf, symbols_header.sh_link, symbol.st_name));
    }
}

static const struct bp_decoder *decoder_for(Elf *program)
{
    static const struct bp_decoder *const decoders[] = {&bp_x86_64_decoder, &bp_aarch64_decoder};
    GElf_Ehdr header;
    for (size_t i = 0; i < G_N_ELEMENTS(decoders) && gelf_getehdr(program, &header); i++)
        if (decoders[i]->machine == header.e_machine)
            return decoders[i];
    return NULL;
}

struct bp_machine_code *bp_machine_code_new(Elf *program)
{
    struct bp_machine_code *code = g_new0(struct bp_machine_code, 1);
    code->imports = g_hash_table_new(NULL, NULL);
    code->decoder = decoder_for(program);
    size_t size;
    const uint8_t *file = code->decoder ? (const uint8_t *)elf_rawfile(program, &size) : NULL;
    if (!file)
        return code;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(program, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset &&
            segment.p_vaddr <= INT64_MAX - segment.p_filesz)
            *BP_APPEND(code->segments, code->segment_count) = (struct bp_code_segment){
                {segment.p_vaddr, segment.p_vaddr + segment.p_filesz}, file + segment.p_offset};
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program, section));)
        read_imports(code, program, section);
    return code;
}

void bp_machine_code_free(struct bp_machine_code *code)
{
    g_hash_table_unref(code->imports);
    g_free(code->segments);
    g_free(code);
}

static const struct bp_code_segment *segment_at(const struct bp_machine_code *code,
                                                uint64_t address)
{
    for (size_t i = 0; i < code->segment_count; i++)
        if (bp_within(&code->segments[i].range, address))
            return &code->segments[i];
    return NULL;
}

static struct bp_decoded decode(const struct bp_machine_code *code, uint64_t address)
{
    const struct bp_code_segment *segment = segment_at(code, address);
    struct bp_decoded decoded =
        segment ? code->decoder->decode(segment, address) : (struct bp_decoded){0};
    decoded.branch.address = address;
    if (decoded.slot &&
        (decoded.branch.name = g_hash_table_lookup(code->imports, GSIZE_TO_POINTER(decoded.slot))))
        decoded.branch.kind = BP_BRANCH_IMPORT;
    return decoded;
}

struct bp_branch bp_call_before(const struct bp_machine_code *code, uint64_t return_address)
{
    const struct bp_code_segment *segment = segment_at(code, return_address - 1);
    return segment ? code->decoder->call_before(segment, return_address)
                   : (struct bp_branch){.kind = BP_BRANCH_UNKNOWN};
}

const char *bp_stub_import(const struct bp_machine_code *code, uint64_t address)
{
    const struct bp_code_segment *segment = segment_at(code, address);
    uint64_t jump = segment ? code->decoder->stub_jump(segment, address) : 0;
    return jump ? decode(code, jump).branch.name : NULL;
}

struct bp_branch *bp_function_exits(const struct bp_machine_code *code, uint64_t start,
                                    uint64_t end, size_t *count)
{
    struct bp_branch *exits = NULL;
    *count = 0;
    for (uint64_t address = start; address < end;) {
        struct bp_decoded decoded = decode(code, address);
        if (!decoded.size) {
            BP_APPEND(exits, *count)->kind = BP_BRANCH_UNKNOWN;
            break;
        }
        struct bp_branch branch = decoded.branch;
        if (decoded.is_jump &&
            (branch.kind != BP_BRANCH_DIRECT || branch.target < start || branch.target >= end))
            *BP_APPEND(exits, *count) = branch;
        address += decoded.size;
    }
    return exits;
}

uint64_t bp_find_mention(const struct bp_machine_code *code, uint64_t function)
{
    enum { REACH = 1 << 20 };
    const struct bp_code_segment *segment = segment_at(code, function);
    if (!segment)
        return 0;
    struct bp_range near = {function - MIN(function - segment->range.start, REACH),
                            MIN(segment->range.end, function + REACH)};
    return code->decoder->find_mention(segment, near, function);
}
