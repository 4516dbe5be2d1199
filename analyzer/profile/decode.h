/* analyzer/profile/decode.h: checks a parsed profile and merges it into the tables. */
#pragma once
#include "analyzer/profile/reader.h"

bool bp_decode(struct bp_profile *profile, const char *origin, json_t *document,
               struct bp_error *err);

/* Its parts, each in a file of its own. */
bp_item_reader bp_decode_process;
void bp_decode_places(struct bp_reader *reader, const struct bp_value *symbols);
void bp_decode_captures(struct bp_reader *reader, const struct bp_value *entry,
                        struct bp_literal *literal);
