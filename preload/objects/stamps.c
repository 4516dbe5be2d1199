#include "preload/objects/stamps.h"

union bp_stamp bp_stamps[BP_STAMPS];

void bp_stamp_put(struct bp_object_note *note, union bp_stamp stamp)
{
    for (unsigned progress = BP_STAMPED; progress <= UINT8_MAX; progress++) {
        union bp_stamp *entry = bp_stamp_of(note, (uint8_t)progress);
        uint64_t vacant = 0;
        if (!bp_peek(entry->bits) && bp_replace(entry->bits, vacant, stamp.bits)) {
            note->progress = (uint8_t)progress;
            return;
        }
    }
}
