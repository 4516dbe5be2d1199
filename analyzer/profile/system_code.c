#include "analyzer/profile/system_code.h"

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

bool bp_is_system_module(const char *file_name)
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
                                        "libswiftCore.so",
                                        "libswiftDispatch.so",
                                        "libswift_",
                                        "libFoundation",
                                        "libasan.so",
                                        "libclang_rt.",
                                        NULL};
    return starts_with_any(file_name, names);
}

bool bp_is_system_function(const char *function, const char *source_path)
{
    static const char *const functions[] = {"__copy_helper_block_",
                                            "__destroy_helper_block_",
                                            "__Block_byref_object_",
                                            "_Block_",
                                            "_dispatch_",
                                            "__libc_",
                                            "std::",
                                            "__gnu_cxx::",
                                            NULL};
    if (starts_with_any(function, functions) || g_strcmp0(function, "_start") == 0)
        return true;
    return source_path &&
           (g_str_has_prefix(source_path, "/usr/include/") ||
            strstr(source_path, "/include/c++/") || strstr(source_path, "/include/dispatch/") ||
            strstr(source_path, "libdispatch/src/"));
}
