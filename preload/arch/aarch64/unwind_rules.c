/* libunwind before 1.7 gives up at the rule which says that a return address is signed. Signatures
 * are taken off in any case, so that rule is read as one that does nothing. */
#include "preload/arch/code.h"

enum { NEGATE_SIGNING = 0x2d, WITH_OFFSET = 2 };

/* The operands of each of DWARF's call frame instructions: a number of bytes, `n` for a LEB128
 * number, and `b` for a block. */
static const char *operands_of(uint8_t rule)
{
    static const char *const known[] = {
        [0x01] = "4",  [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "nn", [0x06] = "n",
        [0x07] = "n",  [0x08] = "n",  [0x09] = "nn", [0x0c] = "nn", [0x0d] = "n",  [0x0e] = "n",
        [0x0f] = "b",  [0x10] = "nb", [0x11] = "nn", [0x12] = "nn", [0x13] = "n",  [0x14] = "nn",
        [0x15] = "nn", [0x16] = "nb", [0x2e] = "n",  [0x2f] = "nn"};
    if (rule >> 6 == WITH_OFFSET)
        return "n";
    return rule < BP_LENGTH(known) && known[rule] ? known[rule] : "";
}

static const uint8_t *after_operand(const uint8_t *at, const uint8_t *end, char form)
{
    if (form != 'n' && form != 'b')
        return at + (form - '0');
    uint32_t number = 0;
    for (unsigned shift = 0, more = 1; more && at < end; shift += 7, more = *at++ >> 7)
        number |= (*at & 0x7fU) << shift % 32;
    return form == 'b' ? at + number : at;
}

uintptr_t bp_without_unknown_rules(uintptr_t word, uintptr_t address, struct bp_range rules)
{
    const uint8_t *at = (const uint8_t *)rules.start, *end = (const uint8_t *)rules.end;
    while (address < rules.end && at < end && (uintptr_t)at < address + sizeof word) {
        if (*at == NEGATE_SIGNING && (uintptr_t)at >= address)
            word &= ~((uintptr_t)UINT8_MAX << 8 * ((uintptr_t)at - address));
        for (const char *form = operands_of(*at++); *form; form++)
            at = after_operand(at, end, *form);
    }
    return word;
}
