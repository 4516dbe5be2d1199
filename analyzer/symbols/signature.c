#include "analyzer/symbols/signature.h"

#include "analyzer/symbols/declarator.h"

#include <stdbool.h>

enum { MAX_SIGNATURE_BYTES = 64 << 10, MAX_DERIVATIONS = 32 };

static const char *const simple_types[128] = {
    ['c'] = "char",  ['C'] = "unsigned char", ['s'] = "short",    ['S'] = "unsigned short",
    ['i'] = "int",   ['I'] = "unsigned",      ['l'] = "int32_t",  ['L'] = "uint32_t",
    ['q'] = "long",  ['Q'] = "unsigned long", ['t'] = "__int128", ['T'] = "unsigned __int128",
    ['f'] = "float", ['d'] = "double",        ['B'] = "bool",     ['D'] = "long double",
    ['v'] = "void",  ['#'] = "Class",         [':'] = "SEL",
};

static bool take(const char **next, char wanted)
{
    if (**next != wanted)
        return false;
    ++*next;
    return true;
}

static size_t skip_digits(const char **next)
{
    size_t count = strspn(*next, "0123456789");
    *next += count;
    return count;
}

/* From just after an opening bracket to just after its match. */
static bool skip_group(const char **next, char open, char close)
{
    for (int depth = 1; **next;) {
        char character = *(*next)++;
        depth += (character == open) - (character == close);
        if (depth == 0)
            return true;
    }
    return false;
}

/* {name=members} or (name=members). Only the name is shown. */
static bool read_aggregate(const char **next, char open, char close, GString *type)
{
    const char *name = *next;
    if (!skip_group(next, open, close))
        return false;
    g_autofree char *tag = g_strndup(name, MIN(strcspn(name, "="), (size_t)(*next - name) - 1));
    bp_declare_word(type, tag[0] && tag[0] != '?' ? tag : "{...}");
    if (!strchr(tag, '<'))
        bp_declare_word(type, open == '{' ? "struct" : "union");
    return true;
}

static bool read_object(const char **next, GString *type)
{
    if (take(next, '?')) {
        bp_declare_word(type, "block");
        return !take(next, '<') || skip_group(next, '<', '>');
    }
    bp_declare_word(type, "id");
    if (!take(next, '"'))
        return true;
    *next += strcspn(*next, "\"");
    return take(next, '"');
}

static bool read_base(const char **next, GString *type)
{
    if (take(next, '{'))
        return read_aggregate(next, '{', '}', type);
    if (take(next, '('))
        return read_aggregate(next, '(', ')', type);
    if (take(next, '@'))
        return read_object(next, type);
    unsigned char code = (unsigned char)**next;
    const char *name = code < G_N_ELEMENTS(simple_types) ? simple_types[code] : NULL;
    if (code == '*') {
        bp_declare_pointer(type, "*");
        name = "char";
    } else if (code == '?') { /* a function, whose own type is not encoded */
        bp_declare_suffix(type, "()");
        name = "void";
    }
    if (!name)
        return false;
    ++*next;
    bp_declare_word(type, name);
    return true;
}

/* Reads one type and the frame offset after it, and wraps the declarator in `type` with it. */
static bool read_type(const char **next, GString *type)
{
    bool constant = false, complex = false;
    int open_arrays = 0;
    for (int step = 0; step < MAX_DERIVATIONS; step++) {
        const char *start = *next;
        if (take(next, '^')) {
            bp_declare_pointer(type, "*");
        } else if (take(next, '[')) {
            g_autofree char *bound = g_strdup_printf("%.*s]", (int)skip_digits(next) + 1, start);
            bp_declare_suffix(type, bound);
            open_arrays++;
        } else if (**next && strchr("rjnNoORVA", **next)) {
            constant |= **next == 'r';
            complex |= *(*next)++ == 'j';
        }
    }
    bool valid = read_base(next, type);
    while (valid && open_arrays--)
        valid = take(next, ']');
    if (complex)
        bp_declare_word(type, "_Complex");
    if (constant)
        bp_declare_word(type, "const");
    skip_digits(next);
    return valid;
}

static bool read_parameters(const char *next, GString *list)
{
    for (bool is_block_itself = true; *next || is_block_itself; is_block_itself = false) {
        g_autoptr(GString) type = g_string_new(NULL);
        if (!read_type(&next, type))
            return false;
        if (!is_block_itself)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", type->str);
    }
    return true;
}

char *bp_signature_in_c(const char *encoded)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GString) parameters = g_string_new(NULL);
    const char *after_result = encoded;
    if (strlen(encoded) > MAX_SIGNATURE_BYTES || !read_type(&after_result, scratch) ||
        !read_parameters(after_result, parameters))
        return NULL;
    GString *type = g_string_new(NULL);
    g_string_printf(type, "(^)(%s)", parameters->len ? parameters->str : "void");
    read_type(&encoded, type);
    return g_string_free(type, FALSE);
}
