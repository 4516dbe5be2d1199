/* analyzer/symbols/binary.h: finds the files of a recorded module on this machine.
 * A file is used only if it is the recorded build, or that build's separate debug file. */
#pragma once
#include "analyzer/symbols/dwarf_package.h"
#include "analyzer/symbols/symbolize.h"

#include <elfutils/libdw.h>

struct bp_binary {
    Elf *program, *debug;             /* either may be NULL */
    Dwarf *dwarf;                     /* NULL if there is none, or it was not wanted */
    struct bp_dwarf_package *package; /* or NULL */
    int64_t built; /* the modification time of the file with the debug information */
    enum bp_symbol_level level;
};

struct bp_binary bp_binary_open(const struct bp_module *module,
                                const struct bp_symbol_options *options, bool wants_dwarf);
void bp_binary_close(struct bp_binary *binary);
