/* analyzer/base/help.h: prints a verb's --help from its table of options. */
#pragma once
#include "analyzer/base/options.h"

void bp_print_help(const char *verb, const struct bp_usage *usage);
