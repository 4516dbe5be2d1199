#include "analyzer/symbols/demangle.h"

#include "analyzer/profile/profile.h"
#include "analyzer/symbols/objc_names.h"

#include <libiberty/demangle.h>

static char *demangle_function(const char *symbol)
{
    g_autofree char *unversioned = g_strndup(symbol, strcspn(symbol + 1, "@") + 1);
    char *method = bp_objc_demangle(unversioned);
    if (method)
        return method;
    char *demangled =
        cplus_demangle(unversioned, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
    return demangled ? demangled : g_steal_pointer(&unversioned);
}

/* clang names a block's function __OWNER_block_invoke, then _2 and so on. At file scope it is
 * VARIABLE_block_invoke, with or without the underscores. */
char *bp_demangle(const char *symbol)
{
    const char *suffix = g_strrstr(symbol, "_block_invoke");
    const char *rest = suffix ? suffix + strlen("_block_invoke") : NULL;
    if (!rest || (rest[strspn(rest, "_0123456789")] && !strchr(rest, '.')) ||
        g_str_has_prefix(symbol, "_dispatch_"))
        return symbol[0] ? demangle_function(symbol) : g_strdup(symbol);
    const char *start = symbol + (g_str_has_prefix(symbol, "__") ? 2 : 0);
    if (suffix <= start)
        return g_strdup(BP_BLOCK_PREFIX "file scope");
    g_autofree char *mangled_owner = g_strndup(start, (size_t)(suffix - start));
    g_autofree char *owner = demangle_function(mangled_owner);
    return g_strconcat(BP_BLOCK_PREFIX, owner, NULL);
}
