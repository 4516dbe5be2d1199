/* analyzer/symbols/swift_names.h: Swift's names in their short form, from its own demangler. */
#pragma once
#include "analyzer/profile/profile.h"

/* Renames every Swift function and global variable of the profile, if a toolchain can be found. */
void bp_demangle_swift(struct bp_profile *profile);
