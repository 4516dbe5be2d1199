#include "analyzer/symbols/arch/branches.h"

#include "analyzer/base/array.h"

#include <Zydis/Zydis.h>

enum { CALL_OPCODE = 0xe8, CALL_BYTES = 5, INVOKE_OFFSET = 16 };

struct bp_machine_code {
    const uint8_t *file;
    GElf_Phdr *segments; /* the executable ones */
    size_t segment_count;
    GHashTable *imports; /* symbol names, by the address of their slot in the GOT */
    ZydisDecoder decoder;
};

struct instruction {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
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
        if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
            gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
            g_hash_table_insert(code->imports, GSIZE_TO_POINTER(entry.r_offset),
                                elf_strptr(elf, symbols_header.sh_link, symbol.st_name));
    }
}

struct bp_machine_code *bp_machine_code_new(Elf *program)
{
    struct bp_machine_code *code = g_new0(struct bp_machine_code, 1);
    code->imports = g_hash_table_new(NULL, NULL);
    GElf_Ehdr header;
    size_t size;
    if (!gelf_getehdr(program, &header) || header.e_machine != EM_X86_64 ||
        !(code->file = (const uint8_t *)elf_rawfile(program, &size)))
        return code;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(program, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset)
            *BP_APPEND(code->segments, code->segment_count) = segment;
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program, section));)
        read_imports(code, program, section);
    ZydisDecoderInit(&code->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return code;
}

void bp_machine_code_free(struct bp_machine_code *code)
{
    g_hash_table_unref(code->imports);
    g_free(code->segments);
    g_free(code);
}

/* Returns how many bytes of code there are from `address` on. */
static size_t bytes_at(const struct bp_machine_code *code, uint64_t address, const uint8_t **bytes)
{
    for (size_t i = 0; i < code->segment_count; i++) {
        uint64_t offset = address - code->segments[i].p_vaddr;
        if (offset < code->segments[i].p_filesz) {
            *bytes = code->file + code->segments[i].p_offset + offset;
            return code->segments[i].p_filesz - offset;
        }
    }
    return 0;
}

static bool decode(const struct bp_machine_code *code, uint64_t address, struct instruction *result)
{
    const uint8_t *bytes;
    size_t size = bytes_at(code, address, &bytes);
    return size && ZYAN_SUCCESS(ZydisDecoderDecodeFull(&code->decoder, bytes, size,
                                                       &result->decoded, result->operands));
}

bool bp_call_target(const struct bp_machine_code *code, uint64_t return_address, uint64_t *target)
{
    const uint8_t *bytes;
    if (bytes_at(code, return_address - CALL_BYTES, &bytes) < CALL_BYTES || bytes[0] != CALL_OPCODE)
        return false;
    int32_t distance;
    memcpy(&distance, bytes + 1, sizeof distance);
    *target = return_address + (uint64_t)(int64_t)GINT32_FROM_LE(distance);
    return true;
}

static struct bp_branch describe_jump(const struct bp_machine_code *code, uint64_t address,
                                      const struct instruction *jump)
{
    const ZydisDecodedOperand *operand = jump->operands;
    struct bp_branch branch = {BP_BRANCH_UNKNOWN, .address = address};
    ZyanU64 place = 0;
    bool is_fixed =
        ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&jump->decoded, operand, address, &place));
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && is_fixed) {
        branch.kind = BP_BRANCH_DIRECT;
        branch.target = place;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && is_fixed) {
        branch.name = g_hash_table_lookup(code->imports, GSIZE_TO_POINTER(place));
        branch.kind = branch.name ? BP_BRANCH_IMPORT : BP_BRANCH_UNKNOWN;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
               operand->mem.index == ZYDIS_REGISTER_NONE &&
               operand->mem.disp.value == INVOKE_OFFSET) {
        branch.kind = BP_BRANCH_INVOKE;
    }
    return branch;
}

bool bp_calls_block(const struct bp_machine_code *code, uint64_t return_address)
{
    /* Without its prefix, the call has three bytes, or four if it goes through r12. */
    for (size_t length = 3; length <= 4; length++) {
        uint64_t address = return_address - length;
        struct instruction call;
        if (decode(code, address, &call) && call.decoded.mnemonic == ZYDIS_MNEMONIC_CALL &&
            call.decoded.length == length)
            return describe_jump(code, address, &call).kind == BP_BRANCH_INVOKE;
    }
    return false;
}

const char *bp_stub_import(const struct bp_machine_code *code, uint64_t address)
{
    struct instruction first;
    if (decode(code, address, &first) && first.decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
        address += first.decoded.length;
    if (!decode(code, address, &first) || first.decoded.mnemonic != ZYDIS_MNEMONIC_JMP)
        return NULL;
    return describe_jump(code, address, &first).name;
}

struct bp_branch *bp_function_exits(const struct bp_machine_code *code, uint64_t start,
                                    uint64_t end, size_t *count)
{
    struct bp_branch *exits = NULL;
    struct instruction instruction;
    *count = 0;
    for (uint64_t address = start; address < end; address += instruction.decoded.length) {
        if (!decode(code, address, &instruction)) {
            BP_APPEND(exits, *count)->kind = BP_BRANCH_UNKNOWN;
            break;
        }
        ZydisInstructionCategory category = instruction.decoded.meta.category;
        if (category != ZYDIS_CATEGORY_UNCOND_BR && category != ZYDIS_CATEGORY_COND_BR)
            continue;
        struct bp_branch branch = describe_jump(code, address, &instruction);
        if (branch.kind != BP_BRANCH_DIRECT || branch.target < start || branch.target >= end)
            *BP_APPEND(exits, *count) = branch;
    }
    return exits;
}

uint64_t bp_find_mention(const struct bp_machine_code *code, uint64_t function)
{
    enum {
        REACH = 1 << 20,
        LEA_OPCODE = 0x8d,
        LEA_BYTES = 6,
        OPERAND_MASK = 0xc7,
        FROM_HERE = 0x05
    };
    for (size_t i = 0; i < code->segment_count; i++) {
        const GElf_Phdr *segment = &code->segments[i];
        uint64_t place = function - segment->p_vaddr;
        for (uint64_t at = place - MIN(place, REACH);
             place < segment->p_filesz && at + LEA_BYTES <= MIN(segment->p_filesz, place + REACH);
             at++) {
            const uint8_t *bytes = code->file + segment->p_offset + at;
            int32_t distance;
            memcpy(&distance, bytes + LEA_BYTES - sizeof distance, sizeof distance);
            if (bytes[0] == LEA_OPCODE && (bytes[1] & OPERAND_MASK) == FROM_HERE &&
                at + LEA_BYTES + (uint64_t)distance == place)
                return segment->p_vaddr + at;
        }
    }
    return 0;
}
