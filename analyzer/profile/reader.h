/* analyzer/profile/reader.h: checked access to the JSON of one profile, for the decode_* files.
 * The first fault is kept, with its path in the document. Every later read gives a harmless value
 * and every list is empty, so callers test `failed` only before they rely on an index. */
#pragma once
#include "analyzer/base/error.h"
#include "analyzer/profile/profile.h"

#include <jansson.h>

/* A value and where it lies. `json` is NULL when it is missing. */
struct bp_value {
    json_t *json;
    const struct bp_value *parent;
    const char *name; /* NULL for an item of a list */
    size_t index;
};

/* From the file's indexes to the profile's. */
struct bp_table {
    const char *noun;
    int32_t *indexes;
    size_t count;
};

struct bp_reader {
    struct bp_profile *profile;
    const char *origin;
    struct bp_error *err;
    bool failed, has_symbols;
    struct bp_table modules, frames, stacks, literals;
    struct bp_table sites; /* of the current process */
};

static inline struct bp_value bp_member(const struct bp_value *object, const char *name)
{
    return (struct bp_value){json_object_get(object->json, name), object, name, 0};
}

static inline struct bp_value bp_item(const struct bp_value *list, size_t index)
{
    return (struct bp_value){json_array_get(list->json, index), list, NULL, index};
}

/* The complaint follows the value's path: "frames[3] is too short". */
void bp_reject(struct bp_reader *reader, struct bp_value value, const char *complaint, ...)
    G_GNUC_PRINTF(3, 4);

/* Calls `read` for each item. Items are objects when `columns` is BP_OBJECTS, and otherwise lists
 * of at least that many. The list must be there. */
enum { BP_OBJECTS = 0 };
typedef void bp_item_reader(struct bp_reader *reader, const struct bp_value *item, void *context);
void bp_read_each(struct bp_reader *reader, struct bp_value list, size_t columns,
                  bp_item_reader *read, void *context);
size_t bp_read_length(struct bp_reader *reader, struct bp_value list);

/* These may be missing, which gives 0, false, NULL or BP_NONE. */
int64_t bp_read_integer(struct bp_reader *reader, struct bp_value value, int64_t least,
                        int64_t most);
int64_t bp_read_number(struct bp_reader *reader, struct bp_value value);
/* A number of things of `size` bytes, which is checked never to overflow a sum. */
int64_t bp_read_count(struct bp_reader *reader, struct bp_value value, int64_t size);
bool bp_read_flag(struct bp_reader *reader, struct bp_value value);
const char *bp_read_text(struct bp_reader *reader, struct bp_value value);
int bp_read_word(struct bp_reader *reader, struct bp_value value, const char *const *words);
int32_t bp_read_reference(struct bp_reader *reader, struct bp_value value,
                          const struct bp_table *table);

/* Passes the value on, and rejects it if it is missing or null. */
struct bp_value bp_required(struct bp_reader *reader, struct bp_value value);

/* A reference that cannot be BP_NONE. */
int32_t bp_read_index(struct bp_reader *reader, struct bp_value value,
                      const struct bp_table *table);
