/* preload/format/swift_tools.h: which programs are Swift's toolchain's, and so not the user's. */
#pragma once
#include <stdbool.h>
#include <string.h>

static inline bool bp_is_swift_tool(const char *path)
{
    static const char *const tools[] = {"swift-build",    "swift-build-tool", "swift-driver",
                                        "swift-frontend", "swift-package",    "swift-plugin-server",
                                        "swift-run",      "swift-test"};
    const char *name = strrchr(path, '/');
    for (size_t i = 0; name && i < sizeof tools / sizeof *tools; i++)
        if (strcmp(name + 1, tools[i]) == 0)
            return true;
    return false;
}
