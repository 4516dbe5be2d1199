#include "preload/tallies/catalog.h"
#include "preload/arch/readable.h"
#include "preload/base/liberty.h"
#include "preload/format/swift_closure.h"
#include "preload/guards/guards.h"
#include "preload/host/symbols.h"
#include "preload/tallies/events.h"
#include "runtime/abi.h"
#include <string.h>
#include <sys/stat.h>

struct bp_map bp_swift_thunks = {.shared = true};

/* Records are keyed by what they hold, so a plugin that is loaded again adds none. */
static struct bp_map records, frames_by_address;
static struct bp_map literals_by_header;

/* A new stack tends to share most of its outer frames with the one before. */
static struct {
    uint32_t depth;
    struct {
        uintptr_t pc;
        bp_ref stack;
    } frames[BP_MAX_FRAMES]; /* outermost first */
} last_stack;

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (const uint8_t *byte = bytes; size--;)
        hash = bp_mix(hash, *byte++);
    return hash;
}

static bp_ref find(enum bp_record_type type, uint64_t key)
{
    return (bp_ref)bp_map_get(&records, bp_mix(key, type));
}

bp_ref bp_catalog_record(enum bp_record_type type, uint64_t key, const void *contents, size_t size,
                         const char *text)
{
    bp_ref ref = find(type, key);
    if (!ref && (ref = bp_record_add(type, contents, size, text)))
        bp_map_put(&records, bp_mix(key, type), ref);
    return ref;
}

bp_ref bp_catalog_module(struct bp_loaded_module *module)
{
    if (!module || bp_record_is_own(module->record))
        return module ? module->record : 0;
    struct bp_module_record record = {0};
    struct bp_range build_id = bp_module_build_id(module);
    struct stat file;
    if (build_id.start && build_id.end - build_id.start <= sizeof record.build_id) {
        record.build_id_size = (uint32_t)(build_id.end - build_id.start);
        memcpy(record.build_id, (const void *)build_id.start, record.build_id_size);
    }
    if (bp_may_do_anything() && stat(module->path, &file) == 0) {
        record.size = (uint64_t)file.st_size;
        record.mtime = (uint64_t)file.st_mtime;
    }
    uint64_t key =
        hash_bytes(bp_mix(record.size, record.mtime), record.build_id, record.build_id_size);
    key = hash_bytes(key, module->path, strlen(module->path));
    return module->record =
               bp_catalog_record(BP_RECORD_MODULE, key, &record,
                                 offsetof(struct bp_module_record, path), module->path);
}

bp_ref bp_catalog_frame(uintptr_t pc)
{
    bp_ref ref = pc ? (bp_ref)bp_map_get(&frames_by_address, pc) : 0;
    if (ref || !pc)
        return ref;
    struct bp_loaded_module *module = bp_module_at(pc);
    struct bp_frame_record frame = {.module = bp_catalog_module(module)};
    frame.address = frame.module ? pc - module->bias : pc;
    ref = bp_catalog_record(BP_RECORD_FRAME, bp_mix(frame.module, frame.address), &frame,
                            sizeof frame, NULL);
    bp_map_put(&frames_by_address, pc, ref);
    return ref;
}

static bp_ref *first_child_of(bp_ref stack)
{
    return stack ? &((struct bp_stack_record *)bp_record_at(stack))->first_child : NULL;
}

/* Most stacks have one child at most, which then needs no place in the table. */
static bp_ref child_stack(bp_ref parent, bp_ref frame)
{
    struct bp_stack_record child = {.parent = parent, .frame = frame};
    bp_ref *first = first_child_of(parent);
    if (first && !*first)
        return *first = bp_record_add(BP_RECORD_STACK, &child, sizeof child, NULL);
    const struct bp_stack_record *known = first ? bp_record_at(*first) : NULL;
    if (known && known->record.type == BP_RECORD_STACK && known->frame == frame)
        return *first;
    return bp_catalog_record(BP_RECORD_STACK, (uint64_t)parent << 32 | frame, &child, sizeof child,
                             NULL);
}

bp_ref bp_catalog_stack(const struct bp_backtrace *trace)
{
    bp_ref stack = 0;
    for (uint32_t i = trace->depth, depth = 0; i--;) {
        uintptr_t pc = trace->frames[i].pc;
        if (bp_is_own_code(pc))
            continue;
        if (depth == last_stack.depth || last_stack.frames[depth].pc != pc) {
            bp_ref frame = bp_catalog_frame(pc);
            if (!frame || !(stack = child_stack(stack, frame)))
                return 0;
            last_stack.frames[depth].pc = pc;
            last_stack.frames[depth].stack = stack;
            last_stack.depth = depth + 1;
        }
        stack = last_stack.frames[depth++].stack;
    }
    return stack;
}

static uint64_t header_key(const struct Block_layout *header)
{
    return bp_mix(bp_event_key(bp_event_for_block(BP_SITE_COPY, header)), 0);
}

bool bp_header_is_plausible(const void *block)
{
    const struct Block_layout *header = block;
    if (bp_map_get(&literals_by_header, header_key(header)))
        return true;
    return bp_is_readable((uintptr_t)header->descriptor, sizeof *header->descriptor) &&
           bp_page_is_readable((uintptr_t)header->invoke) &&
           header->descriptor->size >= sizeof *header && header->descriptor->size <= UINT32_MAX;
}

/* The flags of a dead block may promise a signature that its descriptor does not have. */
static const char *signature_of(const struct Block_layout *header)
{
    const char *signature = blocks_types(header) ? blocks_types(header)->signature : NULL;
    return bp_module_holds(bp_module_at((uintptr_t)signature), (uintptr_t)signature, PF_R)
               ? signature
               : "";
}

static uintptr_t function_of(const struct Block_layout *header)
{
    const struct bp_swift_block *block = (const void *)header;
    if (!bp_has_swift_shape(header->flags, header->descriptor->size) ||
        !bp_is_readable((uintptr_t)block, sizeof *block) ||
        !(bp_guard_for(block->function) ||
          bp_module_holds(bp_module_at(block->function), block->function, PF_X)))
        return bp_function_behind((uintptr_t)header->invoke);
    bp_map_put(&bp_swift_thunks, (uintptr_t)header->invoke, true);
    return bp_function_behind(block->function);
}

static bp_ref literal_of(const struct Block_layout *header)
{
    static const uint32_t runtime_flags = 0xffff | BLOCK_NEEDS_FREE;
    struct bp_literal_record literal = {.invoke = bp_catalog_frame(function_of(header)),
                                        .flags = (uint32_t)header->flags & ~runtime_flags,
                                        .size = header->descriptor->size};
    uint64_t key = bp_mix(literal.invoke, literal.size);
    if (!literal.invoke || find(BP_RECORD_LITERAL, key))
        return find(BP_RECORD_LITERAL, key);
    const struct bp_guard *guard = bp_guard_for((uintptr_t)header->invoke);
    literal.guarded = guard && guard->invoke != guard->function;
    literal.builder = guard && guard->builders ? bp_catalog_frame(guard->builders->pc) : 0;
    bp_header->unguarded += !guard && bp_module_at((uintptr_t)header->invoke);
    return bp_catalog_record(BP_RECORD_LITERAL, key, &literal,
                             offsetof(struct bp_literal_record, signature), signature_of(header));
}

bp_ref bp_catalog_literal(const void *block)
{
    const struct Block_layout *header = block;
    bp_ref literal = (bp_ref)bp_map_get(&literals_by_header, header_key(header));
    if (literal || !bp_header_is_plausible(block))
        return literal;
    literal = literal_of(header);
    /* A descriptor anywhere else may be freed without our knowing. */
    if (literal && bp_module_at((uintptr_t)header->descriptor))
        bp_map_put(&literals_by_header, header_key(header), literal);
    return literal;
}

/* Its flags are not known until a block is seen, so this record is apart from that one's. */
void bp_catalog_unguarded(const struct bp_guard *guard)
{
    struct bp_literal_record literal = {.invoke = bp_catalog_frame(guard->function)};
    literal.builder = guard->builders ? bp_catalog_frame(guard->builders->pc) : 0;
    if (bp_is_readable(guard->descriptor, sizeof(struct Block_descriptor_1)))
        literal.size = ((const struct Block_descriptor_1 *)guard->descriptor)->size & UINT32_MAX;
    if (literal.invoke)
        bp_catalog_record(BP_RECORD_LITERAL, literal.invoke, &literal,
                          offsetof(struct bp_literal_record, signature), "");
}

static bool is_site_for(const struct bp_site_record *site, const struct bp_site_key *key)
{
    return site->kind == key->kind && site->literal == key->literal &&
           site->parent == key->parent && site->size == key->size &&
           memcmp(&site->queued_from, &key->queued_from, sizeof key->queued_from) == 0;
}

/* A stack's first few sites hang from it in a list. Only the others need a place in the table. */
bp_ref bp_catalog_site(const struct bp_site_key *key)
{
    enum { MOST_LISTED = 6 };
    struct bp_site_record site = {.kind = (uint8_t)key->kind,
                                  .stack = key->stack,
                                  .literal = key->literal,
                                  .parent = key->parent,
                                  .size = key->size,
                                  .queued_from = key->queued_from};
    bp_ref *link = first_child_of(key->stack);
    for (int listed = 0; link && listed < MOST_LISTED; listed++) {
        if (!*link)
            return *link = bp_record_add(BP_RECORD_SITE, &site, sizeof site, NULL);
        struct bp_site_record *known = bp_record_at(*link);
        if (known->record.type != BP_RECORD_SITE)
            break;
        if (is_site_for(known, key))
            return *link;
        link = &known->next_at_stack;
    }
    uint64_t hash =
        bp_mix((uint64_t)site.stack << 32 | site.literal, (uint64_t)site.parent << 32 | site.kind);
    hash = hash_bytes(hash, &site.queued_from, sizeof site.queued_from);
    return bp_catalog_record(BP_RECORD_SITE, bp_mix(hash, site.size), &site, sizeof site, NULL);
}

void bp_catalog_forget_addresses(struct bp_range unloaded)
{
    bp_map_forget(&frames_by_address, unloaded);
    bp_map_forget(&bp_swift_thunks, unloaded);
    bp_map_free(&literals_by_header);
    last_stack.depth = 0;
}

void bp_catalog_forget_all(void)
{
    bp_map_free(&records);
    bp_map_free(&frames_by_address);
    bp_map_free(&literals_by_header);
    last_stack.depth = 0;
}
