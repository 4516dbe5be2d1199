/* Each kind of capture, the callbacks, and a copy that runs out of memory partway. */
#include "tests/runtime/hand_made.h"
#include "tests/support/support.h"

#include <signal.h>

static struct lifetime lifetime;
static int retains, releases, destructs;

static void count_retain(const void *object G_GNUC_UNUSED)
{
    retains++;
}

static void count_release(const void *object G_GNUC_UNUSED)
{
    releases++;
}

static void count_destruct(const void *block)
{
    cr_expect_eq(lifetime.disposals, lifetime.copies, "the dispose helper comes first");
    cr_expect(_Block_isDeallocating(block));
    cr_expect_not(_Block_tryRetain(block));
    _Block_release(_Block_copy(block));
    destructs++;
}

static void use_callbacks(size_t size)
{
    _Block_use_RR2(&(Block_callbacks_RR){size, count_retain, count_release, count_destruct});
}

Test(captures, cell_starts_with_two_references_and_forwards_to_itself)
{
    for (int weak = 0; weak <= BLOCK_FIELD_IS_WEAK; weak += BLOCK_FIELD_IS_WEAK) {
        int kind = BLOCK_FIELD_IS_BYREF | weak;
        struct lifetime life = {0};
        struct made_cell cell, *first, *second;
        make_cell(&cell, &life, 5);
        _Block_object_assign(&first, &cell, kind);
        _Block_object_assign(&second, &cell, kind);
        cr_assert(first != &cell && second == first && first->value == 5);
        cr_expect(cell.header.forwarding == &first->header &&
                  first->header.forwarding == &first->header);
        _Block_object_dispose(first, kind);
        _Block_object_dispose(&cell, kind);
        cr_expect_eq(life.disposals, 0);
        _Block_object_dispose(second, kind);
        cr_expect(life.copies == 1 && life.disposals == 1);
    }
}

Test(captures, cell_that_never_moved_is_left_alone)
{
    struct made_cell cell;
    make_cell(&cell, &lifetime, 5);
    _Block_object_dispose(&cell, BLOCK_FIELD_IS_BYREF);
    cr_expect_eq(lifetime.disposals, 0);
}

static void keep_nothing(struct Block_byref *heap G_GNUC_UNUSED,
                         struct Block_byref *stack G_GNUC_UNUSED)
{
}

Test(captures, cell_keeps_its_extended_layout_with_and_without_helpers)
{
    for (int helpers = 0; helpers <= 1; helpers++) {
        struct {
            struct Block_byref header;
            const void *words[4];
        } cell = {{NULL, &cell.header, BLOCK_BYREF_LAYOUT_EXTENDED, sizeof cell},
                  {keep_nothing, NULL, "layout"}},
          *heap;
        cell.header.flags |= helpers ? BLOCK_BYREF_HAS_COPY_DISPOSE : 0;
        _Block_object_assign(&heap, &cell, BLOCK_FIELD_IS_BYREF);
        cr_expect_eq(heap->words[2], cell.words[2]);
    }
}

Test(captures, calls_from_a_cells_helper_only_store)
{
    use_callbacks(sizeof(Block_callbacks_RR));
    struct made_block source = make_block(&lifetime), *heap = _Block_copy(&source);
    const int kinds[] = {131, 135, 147, 151};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        void *field = NULL;
        _Block_object_assign(&field, &source, kinds[i]);
        cr_expect_eq(field, &source);
        _Block_object_dispose(heap, kinds[i]);
    }
    cr_expect(retains == 0 && releases == 0 && lifetime.copies == 1 && lifetime.disposals == 0);
}

static void copy_and_release_a_holder_of_an_object(void)
{
    struct made_block source = make_block(&lifetime);
    source.captures[0] = (struct capture){&retains, BLOCK_FIELD_IS_OBJECT};
    struct made_block *heap = _Block_copy(&source);
    cr_expect_eq(heap->captures[0].object, &retains);
    cr_expect(_Block_tryRetain(heap) && !_Block_isDeallocating(heap));
    _Block_release(heap);
    cr_expect_eq(releases, 0);
    _Block_release(heap);
    cr_expect_eq(lifetime.disposals, 1);
}

Test(captures, object_is_only_stored_when_there_are_no_callbacks)
{
    copy_and_release_a_holder_of_an_object();
}

Test(captures, callbacks_hear_of_objects_and_of_dying_blocks)
{
    use_callbacks(sizeof(Block_callbacks_RR));
    copy_and_release_a_holder_of_an_object();
    cr_expect(retains == 1 && releases == 1 && destructs == 1);

    struct made_block no_helpers = make_block(&lifetime);
    no_helpers.header.flags = 0;
    _Block_release(_Block_copy(&no_helpers));
    cr_expect_eq(destructs, 2);
}

Test(captures, callbacks_beyond_the_given_size_are_not_called)
{
    use_callbacks(offsetof(Block_callbacks_RR, destructInstance));
    copy_and_release_a_holder_of_an_object();
    cr_expect(retains == 1 && releases == 1 && destructs == 0);
}

static struct Block_descriptor_1 larger_than_memory = {0, SIZE_MAX / 2};

Test(captures, nested_copy_without_memory_undoes_the_whole_copy)
{
    struct Block_layout impossible = make_header(&larger_than_memory);
    struct made_cell cell;
    make_cell(&cell, &lifetime, 5);
    struct made_block sibling = make_block(&lifetime), middle = sibling, outer = sibling;
    middle.captures[0] = (struct capture){&cell, BLOCK_FIELD_IS_BYREF};
    middle.captures[1] = (struct capture){&impossible, BLOCK_FIELD_IS_BLOCK};
    outer.captures[0] = outer.captures[2] = (struct capture){&sibling, BLOCK_FIELD_IS_BLOCK};
    outer.captures[1] = (struct capture){&middle, BLOCK_FIELD_IS_BLOCK};
    cr_expect_null(_Block_copy(&outer));
    _Block_object_dispose(&cell, BLOCK_FIELD_IS_BYREF);
    cr_expect(lifetime.copies == 5 && lifetime.disposals == 5);
}

Test(captures, assign_without_memory_outside_a_copy_says_so_and_aborts)
{
    const char *source =
        scratch_write("assign.c", "#include <Block_private.h>\n"
                                  "struct Block_descriptor huge = {0, -1UL / 2};\n"
                                  "struct Block_layout block = {.descriptor = &huge}, *field;\n"
                                  "int main(void) { _Block_object_assign(&field, &block, 7); }");
    struct outcome outcome =
        RUN(program_build((struct program){.source = source, .runtime = RUNTIME_OURS}));
    cr_expect_eq(outcome.signal, SIGABRT);
    expect_contains(outcome.err, "out of memory");
}
