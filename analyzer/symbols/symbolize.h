/* analyzer/symbols/symbolize.h: gives frames their places, and literals their names and captures.
 * Symbols that the profile already holds are kept. Each binary is read once, and only if it is the
 * build that was recorded; otherwise its frames stay "module+offset" and its `symbols` say why. */
#pragma once
#include "analyzer/base/options.h"
#include "analyzer/profile/profile.h"

struct bp_symbol_options { /* all zero is the default */
    struct bp_words debug_dirs, libraries;
    const char *sysroot;
    bool debuginfod;
    bool no_source;
    bool retry;           /* look again for modules whose stored symbols have no lines */
    const bool *unneeded; /* by module, or NULL: only its `symbols` is set, and no frame is named */
};

/* clang-format off */
#define BP_SYMBOL_OPTIONS(options)                                                      \
    {"debug-dir", 0, "DIR", "look here too for binaries and debug files (repeatable)",  \
     .list = &(options)->debug_dirs},                                                   \
    {"sysroot", 0, "DIR", "a copy of the profiled machine's file system",               \
     .text = &(options)->sysroot},                                                      \
    {"debuginfod", 0, NULL, "fetch missing debug files from $DEBUGINFOD_URLS",          \
     .flag = &(options)->debuginfod},                                                   \
    {"library", 0, "PATTERN", "charge copies in these functions or files to callers",   \
     .list = &(options)->libraries},                                                    \
    {"no-source", 0, NULL, "leave out the text of source lines", .flag = &(options)->no_source}
/* clang-format on */

void bp_symbol_options_clear(struct bp_symbol_options *options);

/* Call it once, after the last file is loaded. */
void bp_symbolize(struct bp_profile *profile, const struct bp_symbol_options *options);

/* Fails if an option names something that cannot be used. */
bool bp_check_symbol_options(const struct bp_symbol_options *options, struct bp_error *err);

/* What most verbs start with: checks the options, then loads, merges and symbolizes. */
struct bp_profile *bp_open_profiles(char *const *paths, size_t count,
                                    const struct bp_symbol_options *options, struct bp_error *err);
