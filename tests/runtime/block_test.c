/* Blocks built by hand: every combination of flags, and every size and alignment. */
#include "runtime/core.h"
#include "tests/runtime/hand_made.h"
#include "tests/support/support.h"

static const int32_t compiler_flags[] = {
    BLOCK_IS_NOESCAPE, BLOCK_HAS_COPY_DISPOSE, BLOCK_HAS_CTOR,           BLOCK_IS_GLOBAL,
    BLOCK_USE_STRET,   BLOCK_HAS_SIGNATURE,    BLOCK_HAS_EXTENDED_LAYOUT};

static void for_each_combination(void (*check)(int32_t flags))
{
    for (unsigned choice = 0; choice < 1U << G_N_ELEMENTS(compiler_flags); choice++) {
        int32_t flags = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(compiler_flags); i++)
            flags |= choice >> i & 1 ? compiler_flags[i] : 0;
        check(flags);
    }
}

static void check_copy_and_release(int32_t flags)
{
    struct lifetime lifetime = {0};
    struct made_block source = make_block(&lifetime);
    source.header.flags = flags;
    struct made_block *copy = _Block_copy(&source);
    bool copied = !(flags & BLOCK_IS_GLOBAL), helped = copied && flags & BLOCK_HAS_COPY_DISPOSE;
    cr_assert_eq(copy != &source, copied, "flags %#x", flags);
    cr_expect_eq(copy->header.flags & ~BLOCK_REFCOUNT_MASK,
                 flags | (copied ? BLOCK_NEEDS_FREE : 0));
    cr_expect_eq(copy->header.isa, copied ? _NSConcreteMallocBlock : _NSConcreteStackBlock);
    cr_expect_eq(_Block_copy_collectable(copy), copy);
    _Block_release(copy);
    _Block_release(&source);
    cr_expect_eq(lifetime.disposals, 0, "flags %#x", flags);
    _Block_release(copy);
    cr_expect(lifetime.copies == helped && lifetime.disposals == helped, "flags %#x", flags);
    cr_expect_eq(source.header.flags, flags);
}

Test(block, copy_and_release_with_each_combination_of_flags)
{
    for_each_combination(check_copy_and_release);
}

static void check_descriptor(int32_t flags)
{
    const char *signature = "v8@?0", *layout = "layout";
    const void *descriptor[6] = {NULL, (void *)36};
    size_t third_part = flags & BLOCK_HAS_COPY_DISPOSE ? 4 : 2;
    descriptor[third_part] = signature;
    descriptor[third_part + 1] = layout;
    struct Block_layout block = make_header(descriptor);
    block.flags = flags;

    bool typed = flags & BLOCK_HAS_SIGNATURE, extended = flags & BLOCK_HAS_EXTENDED_LAYOUT;
    cr_expect_eq(Block_size(&block), 36);
    cr_expect_eq(_Block_has_signature(&block), typed, "flags %#x", flags);
    cr_expect_eq(_Block_signature(&block), typed ? signature : NULL, "flags %#x", flags);
    cr_expect_eq(_Block_use_stret(&block), typed && flags & BLOCK_USE_STRET, "flags %#x", flags);
    cr_expect_eq(_Block_layout(&block), typed && !extended ? layout : NULL, "flags %#x", flags);
    cr_expect_eq(_Block_extended_layout(&block), typed && extended ? layout : NULL);
    descriptor[third_part + 1] = NULL;
    if (typed && extended)
        cr_expect_str_eq(_Block_extended_layout(&block), "");
}

Test(block, descriptor_with_each_combination_of_flags)
{
    for_each_combination(check_descriptor);
}

Test(block, null_is_accepted_everywhere)
{
    _Block_release(NULL);
    cr_expect_null(_Block_copy(NULL));
    cr_expect_null(_Block_signature(NULL));
    cr_expect_eq(Block_size(NULL), 0);
    cr_expect_not(_Block_tryRetain(NULL));
    cr_expect_not(_Block_isDeallocating(NULL));
    expect_contains(_Block_dump(NULL), "NULL");
    expect_contains(_Block_byref_dump(NULL), "NULL");
}

/* Two copies side by side, so that a slot which is too small shows. */
static void check_bytes_and_alignment(size_t size, size_t alignment)
{
    static _Alignas(1 << 17) unsigned char memory[1 << 20];
    unsigned char *source = memory + alignment;
    struct Block_descriptor_1 descriptor = {0, size};
    for (size_t i = 0; i < size; i++)
        source[i] = i * 7 + size;
    *(struct Block_layout *)source = make_header(&descriptor);
    unsigned char *copies[] = {_Block_copy(source), _Block_copy(source)};
    size_t start = offsetof(struct Block_layout, invoke);
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++) {
        if ((uintptr_t)copies[i] % MAX(alignment, 16) != 0 ||
            memcmp(copies[i] + start, source + start, size - start) != 0)
            cr_assert_fail("size %zu, alignment %zu", size, alignment);
        _Block_release(copies[i]);
    }
}

Test(block, every_size_is_copied_whole)
{
    for (size_t size = sizeof(struct Block_layout); size < 600000; size += 1 + size / 1100 * 97)
        check_bytes_and_alignment(size, 8);
}

Test(block, over_aligned_captures_stay_aligned)
{
    for (size_t alignment = 32; alignment <= 1 << 17; alignment *= 2) {
        check_bytes_and_alignment(2 * alignment, alignment);
        check_bytes_and_alignment(2 * alignment + 4, alignment);
        check_bytes_and_alignment(5 * alignment + 1, alignment);
    }
}

Test(block, size_that_omits_the_header_still_gives_a_whole_block)
{
    struct Block_descriptor_1 descriptor = {0, 0};
    struct Block_layout source = make_header(&descriptor), *copy = _Block_copy(&source);
    cr_expect_eq(copy->descriptor, source.descriptor);
    cr_expect_geq(pool_slot_size(copy), sizeof source);
}

Test(block, flags_count_as_in_swifts_runtime_and_reserved_is_left_to_others)
{
    struct lifetime lifetime = {0};
    struct made_block source = make_block(&lifetime);
    source.header.reserved = 7;
    struct made_block *heap = _Block_copy(&source);
    cr_expect_eq(heap->header.flags & BLOCKS_RUNTIME_FLAGS, 2);
    _Block_copy(heap);
    cr_expect_eq(heap->header.flags & BLOCKS_RUNTIME_FLAGS, 4);
    cr_expect_eq(heap->header.reserved, 7);
    heap->header.reserved += 2; /* as swift_retain does */
    _Block_release(heap);
    cr_expect_eq(heap->header.reserved, 9);
    _Block_release(heap);
    cr_expect_eq(lifetime.disposals, 1);
}

/* More blocks than the first side table holds, twice, so that addresses come back. */
Test(block, counts_stay_exact_past_the_flags)
{
    enum { BLOCKS = 1200, FULL = BLOCKS_FULL_COUNT / BLOCKS_ONE_REFERENCE };
    static struct made_block *heaps[BLOCKS];
    struct lifetime lifetime = {0};
    struct made_block source = make_block(&lifetime);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < BLOCKS; i++) {
            heaps[i] = _Block_copy(&source);
            heaps[i]->header.flags += (FULL - 2) * BLOCKS_ONE_REFERENCE;
            for (size_t extra = 0; extra < i % 5 + 1; extra++)
                cr_assert(extra % 2 ? _Block_tryRetain(heaps[i]) : _Block_copy(heaps[i]) != NULL);
        }
        for (size_t i = 0; i < BLOCKS; i++) {
            cr_assert_eq(blocks_reference_count(heaps[i]), FULL + i % 5);
            for (size_t left = FULL + i % 5; left > 1; left--)
                _Block_release(heaps[i]);
            cr_assert_eq(lifetime.disposals, round * BLOCKS + (int)i);
            _Block_release(heaps[i]);
        }
    }
    cr_expect_eq(lifetime.disposals, 2 * BLOCKS);
}

Test(block, dumps_describe_the_object)
{
    struct lifetime lifetime = {0};
    struct made_cell cell;
    make_cell(&cell, &lifetime, 0);
    struct made_block source = make_block(&lifetime);
    source.captures[0] = (struct capture){&cell, BLOCK_FIELD_IS_BYREF};
    const char *before = _Block_dump(&source);
    const char *after = _Block_dump(_Block_copy(_Block_copy(_Block_copy(&source))));
    expect_contains(before, scratch_printf("stack block %p\n", (void *)&source));
    expect_contains(after, "refcount: 3\n");
    expect_contains(after, scratch_printf("size: %zu\n", sizeof source));
    expect_contains(_Block_byref_dump(cell.header.forwarding), "refcount: 2\n");
    expect_contains(_Block_byref_dump(&cell.header), "stack __block cell");
}
