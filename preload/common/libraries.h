/* preload/common/libraries.h: opens libunwind and Zydis, without adding their names to the
 * process's. A bundle has copies in blockprof-libraries/ beside the preload, under sonames that no
 * program asks for: see packaging/make-bundle. Any other installation uses the system's. One thread
 * at a time. */
#pragma once

/* Looks for copies beside the preload, whose path may be a link. */
void bp_libraries_locate(const char *preload);

/* As dlopen, with `flags` added to RTLD_NOW | RTLD_LOCAL. */
void *bp_library_open(const char *soname, int flags);
