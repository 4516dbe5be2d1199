/* analyzer/symbols/die.h: attributes of a debug information entry, its origin's included. */
#pragma once
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

#define BP_FOR_EACH_CHILD(child, parent)                                                           \
    for (int child##_status = dwarf_child((parent), &(child)); child##_status == 0;                \
         child##_status = dwarf_siblingof(&(child), &(child)))

static inline const char *bp_die_text(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static inline bool bp_die_number(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), number) == 0;
}

/* Returns `result`, or NULL if there is no such attribute. `die` may be NULL or `result`. */
static inline Dwarf_Die *bp_die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *result)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), result);
}
