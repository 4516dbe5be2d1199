/* preload/host/files.h: using files, and stderr, without the program noticing. Call exclusively. */
#pragma once
#include "preload/common/hints.h"

/* Without CLONE_FILES a thread has its own copy of the descriptors, and may close what it likes. */
#define BP_BORROWING_THREAD (CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_VFORK)

/* Runs `work`, which must close what it opens, with a free descriptor even if the program has used
 * them all. A SIGPIPE or SIGXFSZ that it raises never reaches the program. In a sandbox that
 * forbids files it runs nothing. */
void bp_with_files(void (*work)(void *), void *argument);

/* Calls `visit` with each line, without its newline. Returns false if the file cannot be read. */
bool bp_each_line(const char *path, void (*visit)(char *line, void *), void *argument);

/* Calls `visit` with each name in the folder that is a number. Holds no descriptor meanwhile. */
bool bp_each_numbered_file(const char *folder, void (*visit)(int number, void *), void *argument);

bool bp_write_all(int descriptor, const void *bytes, size_t size);

/* Call once at the start: a daemon may later reuse descriptor 2 for a file of its own. */
void bp_remember_stderr(void);

/* Writes "blockprof: ..." as one line. */
__attribute__((format(printf, 1, 2))) void bp_notice(const char *format, ...);
