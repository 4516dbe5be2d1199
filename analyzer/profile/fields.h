/* analyzer/profile/fields.h: the plain numbers of sites and processes, listed once for the reader
 * and the writer. */
#pragma once
#include "analyzer/profile/profile.h"

#include <stddef.h>

struct bp_number_field {
    const char *name;
    size_t offset; /* of an int64_t */
    bool adds_up;  /* a count, rather than a time or an ID */
};

/* Ends with a NULL name. */
extern const struct bp_number_field bp_process_numbers[];

/* Where in struct bp_site each column's int64_t lies; 0 for a column that is a reference. */
extern const size_t bp_site_number_offsets[BP_SITE_COLUMN_COUNT];
