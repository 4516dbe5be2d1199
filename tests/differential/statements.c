#include "tests/differential/statements.h"

#include "tests/differential/foreign.h"
#include "tests/differential/signatures.h"
#include "tests/support/scratch.h"

#define LINE(scope, ...) BLOCKS_LINE((scope)->draft, __VA_ARGS__)

enum { MOST_DEPTH = 3, THREAD_FUEL = 20 };

static void write_mix(const struct scope *scope, const char *number)
{
    LINE(scope, "%s = mix(%s, %s);", scope->hash, scope->hash, number);
}

static void write_few_statements(struct scope *scope)
{
    write_statements(scope, roll(scope->draft->dice, 1, MOST_DEPTH + 2 - scope->depth));
}

/* Call after a literal's opening brace. */
static struct scope enter_literal(const struct scope *outer)
{
    struct scope inner = scope_nested(outer);
    inner.hash = new_name(outer->draft, "hash");
    LINE(outer, "u64 %s = %s;", inner.hash, some_number(outer));
    scope_add(&inner, (struct variable){VALUE, inner.hash, .type = &type_u64});
    return inner;
}

static void write_note(struct scope *scope)
{
    LINE(scope, "note(\"line\", __LINE__, %s);", scope->hash);
}

static void write_action(const struct scope *outer, const char *before, const char *after)
{
    LINE(outer, "%s^{", before);
    struct scope inner = enter_literal(outer);
    write_few_statements(&inner);
    write_note(&inner);
    LINE(outer, "}%s", after);
}

static void write_literal(const struct scope *outer, const struct signature *signature,
                          const char *before, const char *after)
{
    struct draft *draft = outer->draft;
    const char *parameters = new_name(draft, "p");
    LINE(outer, "%s^%s(%s) {", before, result_name(signature),
         parameter_list(signature, NULL, parameters));
    if (!one_in(draft->dice, 5)) {
        struct scope inner = enter_literal(outer);
        write_argument_folding(&draft->blocks, signature, parameters, inner.hash);
        write_few_statements(&inner);
        write_return(&draft->blocks, signature, inner.hash);
    } else if (signature->result) { /* such a function may be shorter than a jump */
        LINE(outer, "return %s;", some_value(outer, signature->result));
    }
    LINE(outer, "}%s", after);
}

static void write_variable(struct scope *scope, enum variable_kind kind)
{
    const struct type *type = choose_variable_type(scope->draft);
    const char *name = new_name(scope->draft, kind == CELL ? "cell" : "value");
    LINE(scope, "%s%s %s = %s;", kind == CELL ? "__block " : "", type->name, name,
         some_value(scope, type));
    scope_add(scope, (struct variable){kind, name, .type = type});
}

static void write_value(struct scope *scope)
{
    write_variable(scope, VALUE);
}

static void write_cell(struct scope *scope)
{
    write_variable(scope, CELL);
}

static void write_assignment(struct scope *scope)
{
    const struct variable *cell = scope_choose(scope, CELL);
    write_mix(scope, scratch_printf("fold_%s(%s)", cell->type->name, cell->name));
    LINE(scope, "%s = make_%s(%s);", cell->name, cell->type->name, scope->hash);
}

static void write_call_of(const struct scope *scope, const struct variable *block)
{
    LINE(scope, "if (spend(1))");
    if (one_in(scope->draft->dice, 3)) {
        LINE(scope, "    %s = %s((const void *)%s, %s);", scope->hash,
             write_foreign_caller(scope->draft, block->signature), block->name, scope->hash);
    } else {
        const char *call = some_call(scope, block->name, block->signature);
        LINE(scope, "    %s", folded_call(block->signature, call, scope->hash));
    }
}

static void write_call(struct scope *scope)
{
    write_call_of(scope, scope_choose(scope, BLOCK));
}

static void add_and_call(struct scope *scope, struct variable block)
{
    scope_add(scope, block);
    if (!one_in(scope->draft->dice, 5))
        write_call_of(scope, &block);
}

static struct variable new_block(const struct scope *scope, const struct signature *signature)
{
    return (struct variable){BLOCK, new_name(scope->draft, "block"), .signature = signature};
}

static const char *declaration(const struct variable *block)
{
    return scratch_printf("block_%d %s", block->signature->id, block->name);
}

static void write_block(struct scope *scope)
{
    struct variable block = new_block(scope, choose_signature(scope->draft));
    block.is_thread_safe = one_in(scope->draft->dice, 4);
    struct scope captured = block.is_thread_safe ? scope_thread_safe(scope) : *scope;
    if (one_in(scope->draft->dice, 8))
        captured.variables = NULL; /* which makes a global block */
    write_literal(&captured, block.signature, scratch_printf("%s = ", declaration(&block)), ";");
    add_and_call(scope, block);
}

static void write_copy(struct scope *scope)
{
    const struct variable *original = scope_choose(scope, BLOCK);
    struct variable copy = new_block(scope, original->signature);
    copy.is_thread_safe = original->is_thread_safe;
    LINE(scope, "OWNED %s = Block_copy(%s);", declaration(&copy), original->name);
    LINE(scope, "note(\"same function\", INVOKE(void *, %s) == INVOKE(void *, %s), 0);", copy.name,
         original->name);
    add_and_call(scope, copy);
}

/* The copy outlives the frame of its literal, and of the variables that it captures. */
static void write_returned_block(struct scope *scope)
{
    struct variable block = new_block(scope, choose_signature(scope->draft));
    LINE(scope, "OWNED %s = ^{", declaration(&block));
    struct scope maker = enter_literal(scope);
    write_few_statements(&maker);
    write_literal(
        &maker, block.signature,
        scratch_printf("return (block_%d)_Block_copy((const void *)", block.signature->id), ");");
    LINE(scope, "}();");
    add_and_call(scope, block);
}

static void write_keeping(struct scope *scope)
{
    const struct variable *block = scope_choose(scope, BLOCK);
    LINE(scope, "keep_in(&slots[%d], (const void *)%s);", block->signature->id, block->name);
}

/* The copy stays out of the scope, lest kept blocks capture each other in a chain so long that our
 * runtime destroys it in another order. */
static void write_kept_call(struct scope *scope)
{
    struct variable kept = new_block(scope, choose_signature(scope->draft));
    int id = kept.signature->id;
    LINE(scope, "if (slots[%d]) {", id);
    LINE(scope, "OWNED %s = (block_%d)_Block_copy(slots[%d]);", declaration(&kept), id, id);
    write_call_of(scope, &kept);
    LINE(scope, "}");
}

static void write_header_use(struct scope *scope)
{
    const char *block = scope_choose(scope, BLOCK)->name;
    const char *copy = new_name(scope->draft, "copy");
    LINE(scope, "OWNED void *%s = _Block_copy((const void *)%s);", copy, block);
    if (one_in(scope->draft->dice, 2))
        LINE(scope, "retain_as_swift_does(%s);", copy);
    LINE(scope, "note_header(%s);", copy);
    LINE(scope, "note_header((const void *)%s);", block);
}

/* Enough copies, alive together, to pass through every cache of the pool and of the profiler. */
static void write_burst(struct scope *scope)
{
    const char *block = scope_choose(scope, BLOCK)->name;
    int count = 1 << roll(scope->draft->dice, 2, 10);
    int stride = 2 * roll(scope->draft->dice, 0, 20) + 1;
    LINE(scope, "if (spend(%d)) {", 1 + count / 8);
    LINE(scope, "void *copies[%d];", count);
    LINE(scope, "for (int i = 0; i < %d; i++) copies[i] = _Block_copy((const void *)%s);", count,
         block);
    LINE(scope, "for (int i = 0; i < %d; i++) _Block_release(copies[i * %d %% %d]);", count, stride,
         count);
    LINE(scope, "}");
}

static void write_function_pointer(struct scope *scope)
{
    const char *leaf = write_leaf(scope->draft);
    LINE(scope, "u64 (*volatile %s_pointer)(u64) = %s;", leaf, leaf);
    LINE(scope, "note(\"same address\", (void *)%s_pointer == %s_address(), 0);", leaf, leaf);
    write_mix(scope, scratch_printf("%s_pointer(%s)", leaf, scope->hash));
    LINE(scope, "note(\"loop\", __LINE__, %s_loop(%s, %d));", leaf, scope->hash,
         roll(scope->draft->dice, 1, 50));
}

static void write_hand_built_block(struct scope *scope)
{
    struct variable lent = new_block(scope, choose_signature(scope->draft));
    lent.is_thread_safe = true;
    const struct variable *held = scope_choose(scope, BLOCK);
    LINE(scope, "%s = %s((const void *)^u64(%s) {", scope->hash,
         write_lender(scope->draft, lent.signature), declaration(&lent));
    struct scope user = enter_literal(scope);
    add_and_call(&user, lent);
    write_few_statements(&user);
    LINE(scope, "return %s;", user.hash);
    LINE(scope, "}, (const void *)%s, %s);", held ? held->name : "NULL", scope->hash);
}

static void write_control_flow(struct scope *scope)
{
    if (one_in(scope->draft->dice, 2))
        LINE(scope, "if (%s %% 3) {", scope->hash);
    else
        LINE(scope, "for (int i = 0; i < %d; i++) {", roll(scope->draft->dice, 2, 4));
    struct scope inner = scope_nested(scope);
    write_few_statements(&inner);
    LINE(scope, "}");
}

static void write_noescape(struct scope *scope)
{
    write_action(scope, "run_noescape(", ");");
}

static void write_recursion(struct scope *scope)
{
    const char *self = new_name(scope->draft, "self");
    LINE(scope, "__block step %s;", self);
    LINE(scope, "%s = Block_copy(^u64(u64 levels) {", self);
    struct scope inner = enter_literal(scope);
    write_few_statements(&inner);
    LINE(scope, "return levels && spend(1) ? mix(%s, %s(levels - 1)) : %s;", inner.hash, self,
         inner.hash);
    LINE(scope, "});");
    write_mix(scope, scratch_printf("%s(%d)", self, roll(scope->draft->dice, 1, 6)));
    LINE(scope, "Block_release(%s);", self);
}

/* longjmp() runs no cleanup, so each frame that it leaves has closed its scopes. */
static void write_frames_to_jump_over(const struct scope *outer, const char *runner)
{
    struct scope captured = scope_without_objects(outer);
    LINE(outer, "%s((const void *)^{", runner);
    struct scope frame = enter_literal(&captured), closed = frame;
    LINE(outer, "{");
    write_few_statements(&closed);
    LINE(outer, "}");
    if (frame.depth < MOST_DEPTH && one_in(outer->draft->dice, 2))
        write_frames_to_jump_over(&frame, "run_action");
    else
        LINE(outer, "jump_out(%s);", frame.hash);
    LINE(outer, "});");
}

static void write_longjmp(struct scope *scope)
{
    const char *jumped = new_name(scope->draft, "jumped");
    write_frames_to_jump_over(scope, scratch_printf("u64 %s = run_until_jump", jumped));
    write_mix(scope, jumped);
}

static void write_frames_to_throw_through(const struct scope *outer)
{
    const char *thrower = new_name(outer->draft, "thrower");
    bool is_copied = one_in(outer->draft->dice, 2);
    LINE(outer, "%saction %s = %s(^{", is_copied ? "OWNED " : "", thrower,
         is_copied ? "Block_copy" : "");
    struct scope frame = enter_literal(outer);
    write_few_statements(&frame);
    if (frame.depth < MOST_DEPTH && one_in(outer->draft->dice, 2))
        write_frames_to_throw_through(&frame);
    else
        LINE(outer, "throw make_traced(%s);", frame.hash);
    LINE(outer, "});");
    if (one_in(outer->draft->dice, 2))
        LINE(outer, "%s();", thrower);
    else
        LINE(outer, "run_action((const void *)%s);", thrower);
}

static void write_exception(struct scope *scope)
{
    LINE(scope, "try {");
    write_frames_to_throw_through(scope);
    LINE(scope, "} catch (const traced &thrown) {");
    write_mix(scope, "fold_traced(thrown)");
    LINE(scope, "}");
}

static void write_thread(struct scope *scope)
{
    LINE(scope, "if (spend(%d)) {", THREAD_FUEL);
    write_action(scope, "run_on_thread((const void *)", ");");
    LINE(scope, "}");
}

static void write_threads_side_by_side(struct scope *scope)
{
    struct scope shared = scope_thread_safe(scope);
    LINE(scope, "if (spend(%d)) {", THREAD_FUEL);
    LINE(scope, "run_side_by_side((const void *)^u64(u64 last) {");
    struct scope worker = enter_literal(&shared);
    write_mix(&worker, "last");
    write_few_statements(&worker);
    LINE(scope, "return %s;", worker.hash);
    int threads = roll(scope->draft->dice, 2, 4);
    LINE(scope, "}, %d, %d);", threads, roll(scope->draft->dice, 1, 40));
    LINE(scope, "}");
}

/* A serial queue releases each block before it runs the next, so the wait keeps the order fixed. */
static void write_dispatch(struct scope *scope)
{
    LINE(scope, "if (spend(%d)) {", THREAD_FUEL);
    LINE(scope, "dispatch_queue_t queue = dispatch_queue_create(NULL, DISPATCH_QUEUE_SERIAL);");
    if (one_in(scope->draft->dice, 2)) {
        write_action(scope, "dispatch_async(queue, ", ");");
    } else {
        write_action(scope, "OWNED action item = dispatch_block_create(DISPATCH_BLOCK_DETACHED, ",
                     ");");
        LINE(scope, "retain_as_swift_does((const void *)item);");
        if (one_in(scope->draft->dice, 4))
            LINE(scope, "dispatch_block_cancel(item);");
        LINE(scope, "dispatch_async(queue, item);");
    }
    LINE(scope, "dispatch_sync(queue, ^{});");
    LINE(scope, "dispatch_release(queue);");
    LINE(scope, "}");
}

enum need {
    A_CELL = 1,
    A_BLOCK = 2,
    ROOM_TO_NEST = 4,
    SOLE_THREAD = 8, /* it touches what threads that run side by side would race on */
    CPP = 16,
    DISPATCH = 32,
};

static const struct statement {
    void (*write)(struct scope *scope);
    int weight;
    unsigned needs;
} statements[] = {
    {write_value, 6, 0},
    {write_cell, 6, 0},
    {write_assignment, 6, A_CELL},
    {write_note, 2, 0},
    {write_block, 12, ROOM_TO_NEST},
    {write_call, 8, A_BLOCK},
    {write_copy, 8, A_BLOCK},
    {write_returned_block, 3, ROOM_TO_NEST},
    {write_keeping, 4, A_BLOCK | SOLE_THREAD},
    {write_kept_call, 2, SOLE_THREAD},
    {write_header_use, 4, A_BLOCK | SOLE_THREAD},
    {write_burst, 2, A_BLOCK},
    {write_function_pointer, 2, ROOM_TO_NEST},
    {write_hand_built_block, 2, ROOM_TO_NEST},
    {write_control_flow, 2, ROOM_TO_NEST},
    {write_noescape, 2, ROOM_TO_NEST},
    {write_recursion, 1, ROOM_TO_NEST},
    {write_longjmp, 2, ROOM_TO_NEST},
    {write_exception, 3, ROOM_TO_NEST | CPP},
    {write_thread, 1, ROOM_TO_NEST | SOLE_THREAD},
    {write_threads_side_by_side, 2, ROOM_TO_NEST | SOLE_THREAD},
    {write_dispatch, 4, ROOM_TO_NEST | SOLE_THREAD | DISPATCH},
};

static unsigned needs_met(const struct scope *scope)
{
    const struct recipe *recipe = scope->draft->recipe;
    unsigned met = (scope->depth < MOST_DEPTH ? ROOM_TO_NEST : 0) |
                   (scope->is_thread_safe ? 0 : SOLE_THREAD) | (recipe->is_cpp ? CPP : 0) |
                   (recipe->runtime == SWIFT_SHARED ? DISPATCH : 0);
    for (const struct variable *variable = scope->variables; variable; variable = variable->next)
        met |= (variable->kind == CELL ? A_CELL : 0) | (variable->kind == BLOCK ? A_BLOCK : 0);
    return met;
}

static const struct statement *choose_statement(const struct scope *scope)
{
    unsigned met = needs_met(scope);
    const struct statement *chosen = statements;
    int total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        if (statements[i].needs & ~met)
            continue;
        total += statements[i].weight;
        if (roll(scope->draft->dice, 1, total) <= statements[i].weight)
            chosen = &statements[i];
    }
    return chosen;
}

void write_statements(struct scope *scope, int count)
{
    while (count--)
        choose_statement(scope)->write(scope);
}
