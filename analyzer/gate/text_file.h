/* analyzer/gate/text_file.h: the files that teams keep in their repository and edit. */
#pragma once
#include "analyzer/base/error.h"

enum { BP_MAX_GATE_FILE_MIB = 16 };

/* Returns UTF-8 text without its byte-order mark, to be freed with g_free(). */
char *bp_read_text_file(const char *path, struct bp_error *err);
