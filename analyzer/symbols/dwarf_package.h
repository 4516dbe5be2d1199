/* analyzer/symbols/dwarf_package.h: split DWARF in a .dwp file, which libdw reads only from 0.191.
 * Each unit is cut out and given to libdw as a file of its own. libdw then knows no skeleton for
 * it: its file numbers are the skeleton's, and its range lists start from 0 and not from the
 * skeleton's address. */
#pragma once
#include <elfutils/libdw.h>
#include <stdbool.h>

struct bp_dwarf_package;

/* The package beside the binary at `path`, or NULL. The others accept NULL. */
struct bp_dwarf_package *bp_dwarf_package_open(const char *path);
void bp_dwarf_package_close(struct bp_dwarf_package *package);

/* Finds the unit that has the skeleton's ID. It belongs to the package. */
bool bp_dwarf_package_unit(struct bp_dwarf_package *package, Dwarf_Die *skeleton, Dwarf_Die *unit);
