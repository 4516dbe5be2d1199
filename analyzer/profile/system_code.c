#include "analyzer/profile/system_code.h"

#include "analyzer/base/text.h"
#include "preload/format/swift_tools.h"

#include <glib.h>
#include <string.h>

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; text && *prefixes; prefixes++) {
        if (*text == **prefixes && g_str_has_prefix(text, *prefixes))
            return true;
    }
    return false;
}

bool bp_is_system_module(const char *path)
{
    static const char *const names[] = {"libc.so",
                                        "libc-2.",
                                        "ld-linux",
                                        "linux-vdso",
                                        "libpthread",
                                        "libgcc_s.so",
                                        "libstdc++.so",
                                        "libc++.so",
                                        "libc++abi.so",
                                        "libdispatch.so",
                                        "libBlocksRuntime",
                                        "libblockprof.so",
                                        "libobjc.so",
                                        "libgnustep-",
                                        "libswift",
                                        "lib_Foundation",
                                        "libXCTest.so",
                                        "libTesting.so",
                                        "lib_Testing",
                                        "libPackageDescription.so",
                                        "libFoundation",
                                        "libasan.so",
                                        "libclang_rt.",
                                        "libobjfw",
                                        NULL};
    return starts_with_any(bp_base_name(path), names) || bp_is_swift_tool(path);
}

/* A root class's, wherever it is defined. They only pass their caller's wish on. */
static bool is_counting_method(const char *function)
{
    const char *selector =
        function && g_str_has_prefix(function, "-[") ? strchr(function, ' ') : NULL;
    return selector && (!strcmp(selector, " retain]") || !strcmp(selector, " release]"));
}

bool bp_is_system_function(const char *function, const char *source_path)
{
    static const char *const functions[] = {"__copy_helper_block_",
                                            "__destroy_helper_block_",
                                            "__Block_byref_object_",
                                            "_Block_",
                                            "_dispatch_",
                                            "swift_",
                                            "_swift_",
                                            "swift::",
                                            "__libc_",
                                            "std::",
                                            "__gnu_cxx::",
                                            NULL};
    if (starts_with_any(function, functions) || g_strcmp0(function, "_start") == 0 ||
        is_counting_method(function))
        return true;
    return source_path &&
           (g_str_has_prefix(source_path, "/usr/include/") ||
            strstr(source_path, "/include/c++/") || strstr(source_path, "/include/dispatch/") ||
            strstr(source_path, "libdispatch/src/"));
}

bool bp_is_swift_symbol(const char *symbol)
{
    static const char *const prefixes[] = {"$s", "$S", "_T0", NULL};
    return starts_with_any(symbol, prefixes);
}

/* Forwarders, reabstraction and witness thunks, and the shared body of merged functions, which is
 * named after any one of them. */
bool bp_is_swift_thunk(const char *symbol)
{
    static const char *const suffixes[] = {"TA", "TR", "Tr", "TW", "Tj", "Tm", NULL};
    size_t length = bp_is_swift_symbol(symbol) ? strcspn(symbol, ".") : 0;
    return length > 2 && starts_with_any(symbol + length - 2, suffixes);
}

/* Linked into the program, the libraries are known by the module that starts each name. */
bool bp_is_swifts_own(const char *symbol, const char *source_path, int line)
{
    static const char *const modules[] = {"$ss",
                                          "$sS",
                                          "$s8Dispatch",
                                          "$s10Foundation",
                                          "$s20FoundationEssentials",
                                          "$s20FoundationNetworking",
                                          "$s6XCTest",
                                          "$s7Testing",
                                          NULL};
    bool is_in_users_file = source_path && line && g_str_has_suffix(source_path, ".swift");
    return bp_is_swift_thunk(symbol) || (starts_with_any(symbol, modules) && !is_in_users_file) ||
           bp_is_generated_file(source_path) ||
           (source_path &&
            (strstr(source_path, "/swift-corelibs-") || strstr(source_path, "/stdlib/public/") ||
             strstr(source_path, "/swift-foundation/") ||
             g_str_has_suffix(source_path, ".swiftinterface")));
}

bool bp_is_generated_file(const char *source_path)
{
    return source_path && g_str_has_suffix(source_path, "<compiler-generated>");
}
