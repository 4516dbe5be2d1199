/* analyzer/symbols/members.h: the parts of a DWARF type. */
#pragma once
#include "analyzer/symbols/types.h"

struct bp_member_field { /* a data member or a base class */
    const char *name;    /* NULL for a base class or an unnamed member */
    Dwarf_Die type;
    int64_t offset, size;
};

struct bp_member_fields { /* free `items` with g_free() */
    struct bp_member_field *items;
    size_t count;
};

struct bp_member_fields bp_read_fields(Dwarf_Die *type);

/* Appends ".name", or only the name to an empty path. Does nothing for NULL. */
void bp_add_member_name(GString *path, const char *name);

/* What lies at `offset` in a value of that type. Appends the way to it, such as ".slots[3].next",
 * and sets `leaf` to its type. Only a pointer to data is BP_WORD_POINTER. */
enum bp_word_kind bp_find_word(Dwarf_Die *type, int64_t offset, GString *path, Dwarf_Die *leaf);
