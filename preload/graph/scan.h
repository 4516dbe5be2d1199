/* preload/graph/scan.h: decides what is lost in a memory image, and what holds the rest.
 * The preload runs it on its own process, and the analyzer on any other or on a core file. It
 * calls no malloc, and adds what it finds to a state, as records that hold no value of the
 * program's memory. */
#pragma once
#include "preload/graph/image.h"

/* The state that the scan adds to. Each call gives 0 or NULL when it cannot. */
struct bp_records {
    struct bp_state_header *(*header)(struct bp_records *);
    bp_ref (*add)(struct bp_records *, enum bp_record_type, const void *contents, size_t size,
                  const char *text);
    void *(*find)(struct bp_records *, bp_ref, enum bp_record_type);
    bp_ref (*add_module)(struct bp_records *, const struct bp_image_module *);
};

enum bp_scan_result {
    BP_SCAN_DONE,
    BP_SCAN_TOO_SOON, /* a thread is in the middle of changing the heap */
    BP_SCAN_FAILED,   /* for lack of memory */
};

/* `number` marks the records as this scan's. Unless `may_wait`, a heap that is being changed is
 * read as far as it can be. The caller sets the header's `verdict`. */
enum bp_scan_result bp_scan_image(struct bp_image *image, struct bp_records *records,
                                  uint32_t number, bool may_wait);

/* Records nothing. Appends to `objects` the address of each block and cell that global variables
 * lead to. */
void bp_scan_globals(struct bp_image *image, struct bp_records *records, struct bp_array *objects);
