/* analyzer/symbols/declarator.h: C's inside-out syntax for types.
 * A declarator starts empty and grows as a type is read from the outside in: a pointer to an array
 * of four ints goes "*", "(*)[4]", "int (*)[4]". */
#pragma once
#include <glib.h>

/* `symbol` is "*", "^", "&" or "&&". */
static inline void bp_declare_pointer(GString *declarator, const char *symbol)
{
    g_string_prepend(declarator, symbol);
}

/* `suffix` is "[4]" or "(int, char)". */
static inline void bp_declare_suffix(GString *declarator, const char *suffix)
{
    if (declarator->len && strchr("*^&", declarator->str[0]))
        g_string_append_c(g_string_prepend_c(declarator, '('), ')');
    g_string_append(declarator, suffix);
}

/* Puts a type's name, or a qualifier, in front. */
static inline void bp_declare_word(GString *declarator, const char *word)
{
    if (declarator->len && declarator->str[0] != '[')
        g_string_prepend_c(declarator, ' ');
    g_string_prepend(declarator, word);
}
