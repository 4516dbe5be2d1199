#include "preload/graph/swift_types.h"
#include <string.h>

enum metadata_kind {
    CLASS = 0,
    STRUCT = 0x200,
    OPTIONAL = 0x202,
    CONTEXT = 0x400,
    GENERIC_BOX = 0x500,
    ERROR_BOX = 0x501,
};

struct class_metadata {
    uintptr_t kind, superclass;
    uint32_t flags, instance_address_point, instance_size, alignment;
    uint32_t class_size, class_address_point;
    uintptr_t descriptor;
};

/* An int32_t here is the distance from itself to what it names. */
struct descriptor {
    uint32_t flags;
    int32_t parent, name, accessor, fields;
};

struct class_descriptor {
    struct descriptor type;
    int32_t superclass;
    int32_t bounds; /* with a resilient superclass; otherwise the words before the metadata */
    uint32_t positive_words, own_words, field_count, field_offsets;
    int32_t cache, pattern; /* from here, only if it is generic */
    uint16_t parameter_count;
};

struct field_list {
    int32_t type, superclass;
    uint16_t kind, record_size;
    uint32_t count;
};

struct field_record {
    uint32_t flags;
    int32_t type, name;
};

enum {
    KIND_MASK = 0x1f,
    MODULE_DESCRIPTOR = 0,
    CLASS_DESCRIPTOR = 16,
    ENUM_DESCRIPTOR = 18,
    IS_GENERIC = 0x80,
    HAS_RESILIENT_SUPERCLASS = 1 << 29,
    STRIDE_IN_WITNESSES = 72,
    DEEPEST = 32,
    MOST_FIELDS = 4096,
};

/* 0 for none. An odd distance leads to a pointer. */
static uintptr_t target_of(struct bp_image *image, uintptr_t place, bool may_be_indirect)
{
    const int32_t *distance = BP_IMAGE_AT(image, place, int32_t);
    if (!distance || !*distance)
        return 0;
    uintptr_t target = place + (uintptr_t)(intptr_t)*distance;
    return may_be_indirect && *distance & 1 ? bp_image_word(image, target - 1) : target;
}

#define TARGET(image, address, type, member)                                                       \
    target_of(image, (address) + offsetof(type, member), false)

static uintptr_t parent_of(struct bp_image *image, uintptr_t descriptor)
{
    return target_of(image, descriptor + offsetof(struct descriptor, parent), true);
}

static unsigned kind_of(struct bp_image *image, uintptr_t descriptor)
{
    const uint32_t *flags = BP_IMAGE_AT(image, descriptor, uint32_t);
    return flags ? *flags & KIND_MASK : KIND_MASK;
}

static const char *name_of(struct bp_image *image, uintptr_t descriptor)
{
    unsigned kind = kind_of(image, descriptor);
    return kind == MODULE_DESCRIPTOR || (kind >= CLASS_DESCRIPTOR && kind <= ENUM_DESCRIPTOR)
               ? bp_image_constant_text(image, TARGET(image, descriptor, struct descriptor, name))
               : NULL;
}

static const char *module_of(struct bp_image *image, uintptr_t descriptor)
{
    for (int depth = 0; descriptor && depth < DEEPEST; depth++) {
        if (kind_of(image, descriptor) == MODULE_DESCRIPTOR)
            return name_of(image, descriptor);
        descriptor = parent_of(image, descriptor);
    }
    return NULL;
}

static void append(char *name, const char *text)
{
    size_t length = strlen(name), added = strnlen(text, BP_LONGEST_STEP_NAME - 1 - length);
    *(char *)mempcpy(name + length, text, added) = '\0';
}

/* "Outer.Inner" */
static void append_name(struct bp_image *image, char *name, uintptr_t descriptor, int depth)
{
    uintptr_t parent = parent_of(image, descriptor);
    if (depth < DEEPEST && kind_of(image, parent) != MODULE_DESCRIPTOR && name_of(image, parent)) {
        append_name(image, name, parent, depth + 1);
        append(name, ".");
    }
    append(name, name_of(image, descriptor) ? name_of(image, descriptor) : "_");
}

/* NULL unless it is a class. */
static const struct class_descriptor *class_of(struct bp_image *image, uintptr_t metadata,
                                               uintptr_t *address)
{
    const struct class_metadata *class = BP_IMAGE_AT(image, metadata, struct class_metadata);
    if (!class || class->kind != CLASS || class->instance_size < 2 * sizeof(uintptr_t) ||
        kind_of(image, class->descriptor) != CLASS_DESCRIPTOR || !name_of(image, class->descriptor))
        return NULL;
    return BP_IMAGE_AT(image, *address = class->descriptor, struct class_descriptor);
}

/* Where the part of the metadata starts that the class adds to its superclass's. */
static uintptr_t own_part(struct bp_image *image, uintptr_t metadata)
{
    uintptr_t address;
    const struct class_descriptor *class = class_of(image, metadata, &address);
    if (class->type.flags & HAS_RESILIENT_SUPERCLASS)
        return metadata +
               bp_image_word(image, TARGET(image, address, struct class_descriptor, bounds));
    return metadata + ((size_t) class->positive_words - class->own_words) * sizeof(uintptr_t);
}

static uintptr_t generic_argument(struct bp_image *image, uintptr_t metadata, size_t index)
{
    return bp_image_word(image, own_part(image, metadata) + index * sizeof(uintptr_t));
}

static void name_class(struct bp_image *image, char *name, uintptr_t metadata, int depth)
{
    enum { MOST_ARGUMENTS = 4 };
    uintptr_t address, kind = bp_image_word(image, metadata);
    const struct class_descriptor *class = class_of(image, metadata, &address);
    if (!class)
        address =
            kind >= STRUCT && kind <= OPTIONAL ? bp_image_word(image, metadata + sizeof kind) : 0;
    append_name(image, name, address, 0);
    size_t count =
        class && class->type.flags & IS_GENERIC && depth < 2 ? class->parameter_count : 0;
    for (size_t i = 0; i < count && count <= MOST_ARGUMENTS; i++) {
        append(name, i ? ", " : "<");
        name_class(image, name, generic_argument(image, metadata, i), depth + 1);
        append(name, i + 1 == count ? ">" : "");
    }
}

/* A mangled type's last two letters, or those before its optional's, say how it is owned. Bytes
 * below a space start a reference to a descriptor. */
static void read_ownership(struct bp_image *image, uintptr_t mangled, struct bp_swift_field *field)
{
    enum { LONGEST = 1024, FIRST_WIDE_REFERENCE = 0x18 };
    uint8_t before = 0;
    for (const uint8_t *letter, *first = NULL;
         (letter = BP_IMAGE_AT(image, mangled, uint8_t)) && *letter &&
         letter - (first = first ? first : letter) < LONGEST;
         mangled++) {
        field->is_unowned = before == 'X' && *letter == 'o';
        field->is_unmanaged |= (before == 'X' && (*letter == 'u' || *letter == 'o')) ||
                               (before == 'S' && strchr("VvPp", *letter)) ||
                               (before == '9' && *letter == 'U');
        before = *letter;
        if (*letter < ' ')
            mangled += *letter < FIRST_WIDE_REFERENCE ? sizeof(int32_t) : sizeof(uintptr_t);
    }
}

/* `fields` may be NULL, to count them. */
static size_t read_fields(struct bp_image *image, uintptr_t metadata, struct bp_swift_field *fields)
{
    size_t count = 0;
    uintptr_t address;
    const struct class_descriptor *class;
    for (int depth = 0; depth < DEEPEST && (class = class_of(image, metadata, &address)); depth++) {
        uintptr_t list = TARGET(image, address, struct descriptor, fields);
        uintptr_t offsets =
            (class->type.flags & HAS_RESILIENT_SUPERCLASS ? own_part(image, metadata) : metadata) +
            class->field_offsets * sizeof(uintptr_t);
        const struct field_list *records = BP_IMAGE_AT(image, list, struct field_list);
        for (size_t i = 0; i < class->field_count && count < MOST_FIELDS; i++, count++) {
            uintptr_t record = list + sizeof *records + i * sizeof(struct field_record);
            if (fields)
                fields[count].offset = bp_image_word(image, offsets + i * sizeof(uintptr_t));
            if (!fields || !records || records->count != class->field_count)
                continue;
            fields[count].name =
                bp_image_constant_text(image, TARGET(image, record, struct field_record, name));
            read_ownership(image, TARGET(image, record, struct field_record, type), &fields[count]);
        }
        metadata = bp_image_word(image, metadata + offsetof(struct class_metadata, superclass));
    }
    return count;
}

static void read_collection(struct bp_image *image, uintptr_t metadata, struct bp_swift_type *type)
{
    static const struct {
        const char *storage, *name;
        enum bp_swift_layout layout;
    } collections[] = {{"_ContiguousArrayStorage<", "Array<", BP_SWIFT_ARRAY},
                       {"_DictionaryStorage<", "Dictionary<", BP_SWIFT_DICTIONARY},
                       {"_SetStorage<", "Set<", BP_SWIFT_SET}};
    for (size_t i = 0; i < BP_LENGTH(collections) && strcmp(type->module, "Swift") == 0; i++) {
        size_t length = strlen(collections[i].storage), new_length = strlen(collections[i].name);
        if (strncmp(type->name, collections[i].storage, length) != 0)
            continue;
        type->layout = collections[i].layout;
        memmove(type->name + new_length, type->name + length, strlen(type->name + length) + 1);
        memcpy(type->name, collections[i].name, new_length);
        for (size_t part = 0; part <= (type->layout == BP_SWIFT_DICTIONARY); part++) {
            uintptr_t element = generic_argument(image, metadata, part);
            uintptr_t witnesses = bp_image_word(image, element - sizeof element);
            type->strides[part] = (uint32_t)bp_image_word(image, witnesses + STRIDE_IN_WITNESSES);
        }
    }
}

/* A list of the captures' types: their count, two more counts, and then the types. */
static bool has_weak_captures(struct bp_image *image, uintptr_t metadata)
{
    enum { COUNTS = 3 };
    uintptr_t list = bp_image_word(image, metadata + 2 * sizeof metadata);
    const uint32_t *count = BP_IMAGE_AT(image, list, uint32_t);
    struct bp_swift_field capture = {.is_unmanaged = !count};
    for (size_t i = 0; count && i < *count && i < MOST_FIELDS; i++)
        read_ownership(image, target_of(image, list + (COUNTS + i) * sizeof *count, false),
                       &capture);
    return capture.is_unmanaged;
}

const struct bp_swift_type *bp_swift_read_type(struct bp_graph *graph, uintptr_t metadata)
{
    struct bp_image *image = graph->image;
    uintptr_t address, kind = bp_image_word(image, metadata);
    bool is_box = kind == CONTEXT || kind == GENERIC_BOX || kind == ERROR_BOX;
    const char *module = is_box                                ? "Swift"
                         : class_of(image, metadata, &address) ? module_of(image, address)
                                                               : NULL;
    /* Its destructor lies two words before it. */
    if (!module || !bp_image_is_code(image, bp_image_word(image, metadata - 2 * sizeof metadata)))
        return NULL;
    size_t count = is_box ? 0 : read_fields(image, metadata, NULL);
    struct bp_swift_type *type =
        bp_arena_take(&graph->memory, sizeof *type + count * sizeof *type->fields);
    graph->failed |= !type;
    if (!type)
        return NULL;
    type->module = module;
    if (is_box) {
        type->layout = BP_SWIFT_CONTEXT;
        type->has_weak_captures = kind != CONTEXT || has_weak_captures(image, metadata);
        return type;
    }
    type->size = BP_IMAGE_AT(image, metadata, struct class_metadata)->instance_size;
    type->field_count = read_fields(image, metadata, type->fields);
    name_class(image, type->name, metadata, 0);
    read_collection(image, metadata, type);
    type->is_text = strcmp(type->name, "__StringStorage") == 0;
    return type;
}

const struct bp_swift_field *bp_swift_field_at(const struct bp_swift_type *type, size_t offset)
{
    const struct bp_swift_field *found = NULL;
    for (size_t i = 0; offset < type->size && i < type->field_count; i++) {
        const struct bp_swift_field *field = &type->fields[i];
        if (field->offset && field->offset <= offset && (!found || field->offset >= found->offset))
            found = field;
    }
    return found;
}
