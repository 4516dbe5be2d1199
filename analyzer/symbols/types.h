/* analyzer/symbols/types.h: DWARF types, and how clang describes blocks and cells with them.
 * A NULL type is void. */
#pragma once
#include "analyzer/profile/profile.h"
#include "analyzer/symbols/die.h"

/* In C syntax. Free these with g_free(). */
char *bp_type_name(Dwarf_Die *type);
/* `layout` is the struct that describes a block. NULL if it has no function. */
char *bp_block_type_name(Dwarf_Die *layout);

/* The type beneath typedefs and qualifiers; returns `result`, or NULL for void. */
Dwarf_Die *bp_type_peel(Dwarf_Die *type, Dwarf_Die *result);

/* 0 if it is unknown. */
int64_t bp_type_size(Dwarf_Die *type);

/* BP_CAPTURE_POINTER is a pointer or reference to data. For a cell, `variable` gets the type of its
 * __block variable, if it is not NULL. */
enum bp_capture_kind bp_type_kind(Dwarf_Die *type, Dwarf_Die *variable);
