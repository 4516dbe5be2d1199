/* preload/graph/swift_types.h: what Swift's metadata says of a heap object. All of it survives
 * `strip`. The layouts are those of swift/ABI/Metadata.h and RemoteInspection/Records.h, without
 * Objective-C. */
#pragma once
#include "preload/graph/language.h"

enum bp_swift_layout {
    BP_SWIFT_CLASS,
    BP_SWIFT_CONTEXT, /* a closure's captures, or the box of a variable or an enum's payload */
    BP_SWIFT_ARRAY,
    BP_SWIFT_DICTIONARY,
    BP_SWIFT_SET,
};

struct bp_swift_field {
    size_t offset;
    const char *name; /* or NULL */
    bool is_unowned;
    bool is_unmanaged; /* it may or may not hold a reference */
};

struct bp_swift_type {
    enum bp_swift_layout layout;
    const char *module;
    char name[BP_LONGEST_STEP_NAME]; /* "Cache<String>" */
    size_t size;                     /* without what is allocated at its tail */
    size_t strides[2];               /* of a collection's elements, or its keys and values */
    bool has_weak_captures;          /* some of them own nothing */
    bool is_text;                    /* a string's storage, whose spare room has old words */
    size_t field_count;
    struct bp_swift_field fields[]; /* its superclasses' too */
};

/* NULL unless this is the metadata of a heap object. It lasts as long as the graph. */
const struct bp_swift_type *bp_swift_read_type(struct bp_graph *graph, uintptr_t metadata);

/* The property that those bytes are part of, or NULL. */
const struct bp_swift_field *bp_swift_field_at(const struct bp_swift_type *type, size_t offset);
