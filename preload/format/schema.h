/* preload/format/schema.h: the profile format as data, which its writer and its reader both follow.
 * A profile is a tree of entries. It comes from a source (a state file, JSON, or the analyzer's
 * tables) and goes to the JSON writer or into the analyzer's tables, one entry at a time.
 * To add a member: put it in entries.h, give it a line in schema.c, and set it in state_reader.c.
 * A new list is an ARRAY there, with a type and a shape for its entries. */
#pragma once
#include "preload/format/entries.h"

enum { BP_MAX_STACK_DEPTH = 2048 };

enum bp_field_kind {
    BP_FIELD_INTEGER,   /* int64_t */
    BP_FIELD_NUMBER,    /* int64_t, not negative */
    BP_FIELD_COUNT,     /* a number that is added up with others */
    BP_FIELD_OBJECTS,   /* a count that is also multiplied by its site's size */
    BP_FIELD_REFERENCE, /* int32_t: an earlier entry of type `target`, or BP_NONE */
    BP_FIELD_CODE,      /* an enum, saved as its number */
    BP_FIELD_WORD,      /* an enum, saved as one of `words` */
    BP_FIELD_WORD_SET,  /* unsigned bits, saved as a list of `words` */
    BP_FIELD_FLAG,      /* bool */
    BP_FIELD_TEXT,      /* const char *, left out if NULL */
    BP_FIELD_BYTES,     /* the same text in hexadecimal, left out if it is UTF-8 */
    BP_FIELD_LIST,      /* entries of type `target`; in a row, they are its remaining columns */
    BP_FIELD_CHILD,     /* one entry of type `target` */
};

enum bp_field_rule {
    BP_REQUIRED = 1, /* any other field may be missing, and is then 0, NULL or BP_NONE */
    BP_SPARSE = 2,   /* left out when it is 0; for a list or child, when its bool is false */
    BP_NOT_NONE = 4, /* of a reference */
    BP_FORWARD = 8,  /* of a reference: it may name a later entry */
    BP_EXACT = 16,   /* of text: the analyzer needs its bytes, not a printable spelling */
};

struct bp_field {
    const char *name; /* NULL ends a list of fields */
    size_t offset;    /* in union bp_entry */
    enum bp_field_kind kind;
    unsigned rules;
    enum bp_entry_type target;
    const char *const *words;
    size_t items, count, item_size; /* of a list that its owner holds as an array; two offsets */
};

enum bp_entry_form { BP_FORM_OBJECT, BP_FORM_ROW, BP_FORM_VALUE };

struct bp_entry_shape {
    const char *noun;
    enum bp_entry_form form;
    const struct bp_field *fields; /* lists and children come last; in a row, required ones first */
    size_t field_count;
};

extern const struct bp_entry_shape bp_schema[BP_ENTRY_TYPE_COUNT];
extern const struct bp_field bp_document_field;

/* The format's word for each enumerator. Every list ends with NULL. */
extern const char *const bp_site_kind_names[];
extern const char *const bp_ending_names[];
extern const char *const bp_caveat_names[];
extern const char *const bp_misuse_kind_names[];
extern const char *const bp_use_names[];
extern const char *const bp_evidence_names[];
extern const char *const bp_role_names[];
extern const char *const bp_capture_kind_names[];
extern const char *const bp_step_kind_names[];
extern const char *const bp_time_kind_names[];

struct bp_entry_source {
    /* Gives entry `index` of a list in `owner`, an entry that it gave earlier; or false at the
     * list's end. It is called in the document's order. An enum that it gives is in range, and text
     * lasts until the next call. */
    bool (*next)(struct bp_entry_source *source, const union bp_entry *owner,
                 const struct bp_field *list, size_t index, union bp_entry *entry);
    /* Once `next` sets this, its result means nothing. It says what is wrong with that entry, or
     * with its field `faulty`: "is missing". */
    const char *fault;
    const struct bp_field *faulty;
};

#define BP_AT(entry, offset, type) (*(type *)((char *)(entry) + (offset)))
#define BP_FIELD_IN(entry, field, type) BP_AT(entry, (field)->offset, type)

static inline bool bp_field_has_entries(const struct bp_field *field)
{
    return field->kind == BP_FIELD_LIST || field->kind == BP_FIELD_CHILD;
}

/* The first of a shape's lists and children, or the end of its fields. */
static inline const struct bp_field *bp_first_list(const struct bp_entry_shape *shape)
{
    const struct bp_field *field = shape->fields + shape->field_count;
    while (field > shape->fields && bp_field_has_entries(field - 1))
        field--;
    return field;
}

/* Whether to ask the source for the entries of this field. */
static inline bool bp_field_is_open(const union bp_entry *entry, const struct bp_field *field)
{
    return bp_field_has_entries(field) &&
           (!(field->rules & BP_SPARSE) || BP_FIELD_IN(entry, field, const bool));
}
