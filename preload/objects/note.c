#include "preload/objects/note.h"

bool bp_host_makes_objects;
struct bp_map bp_host_notes = {.shared = true};
