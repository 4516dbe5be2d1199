#include "analyzer/symbols/objc_names.h"

#include <glib.h>
#include <string.h>

static const char *past_underscores(const char *text)
{
    return text + strspn(text, "_");
}

/* The symbol is _i_CLASS_CATEGORY_SELECTOR, with an underscore for each colon. Names may have
 * underscores of their own, so this takes the likeliest reading. Inside a block's symbol, its
 * length comes first. */
char *bp_objc_demangle(const char *symbol)
{
    symbol += strspn(symbol, "0123456789");
    if (!g_str_has_prefix(symbol, "_i_") && !g_str_has_prefix(symbol, "_c_"))
        return NULL;
    const char *class = symbol + strlen("_i_"), *letters = past_underscores(class);
    const char *gap = strstr(letters, "__");
    const char *class_end = gap && *past_underscores(gap) ? gap : strchr(letters, '_');
    const char *category_end = class_end ? strchr(class_end + 1, '_') : NULL;
    if (!g_ascii_isupper(*letters) || !category_end || !category_end[1])
        return NULL;
    g_autofree char *selector = g_strdup(category_end + 1);
    if (g_str_has_suffix(selector, "_"))
        g_strdelimit(selector + strspn(selector, "_"), "_", ':');
    GString *name = g_string_new(symbol[1] == 'i' ? "-[" : "+[");
    g_string_append_len(name, class, class_end - class);
    if (category_end > class_end + 1)
        g_string_append_printf(name, "(%.*s)", (int)(category_end - class_end - 1), class_end + 1);
    g_string_append_printf(name, " %s]", selector);
    return g_string_free(name, FALSE);
}
