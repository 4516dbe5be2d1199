#include "tests/differential/foreign.h"

#include "tests/differential/signatures.h"
#include "tests/support/command.h"
#include "tests/support/scratch.h"

static void open_function(struct draft *draft, const char *prototype)
{
    HEADER_LINE(draft, "%s;", prototype);
    FOREIGN_LINE(draft, "%s {", prototype);
}

const char *write_foreign_caller(struct draft *draft, const struct signature *signature)
{
    const char *name = new_name(draft, "call"), *arguments = "block";
    for (int i = 0; i < signature->count; i++)
        arguments = list_add(
            arguments, scratch_printf("make_%s(mix(seed, %d))", signature->parameters[i]->name, i));
    const char *call = scratch_printf("INVOKE(invoke_%d, block)(%s)", signature->id, arguments);
    open_function(draft, scratch_printf("u64 %s(const void *block, u64 seed)", name));
    FOREIGN_LINE(draft, "%s", folded_call(signature, call, "seed"));
    FOREIGN_LINE(draft, "return seed;");
    FOREIGN_LINE(draft, "}");
    return name;
}

static void write_invoke_function(struct draft *draft, const struct signature *signature,
                                  const char *name)
{
    FOREIGN_LINE(draft, "static %s %s_invoke(%s) {", result_name(signature), name,
                 parameter_list(signature, "const void *block", "p"));
    FOREIGN_LINE(draft, "const struct %s *self = (const struct %s *)block;", name, name);
    FOREIGN_LINE(draft, "u64 hash = mix(self->seed, self->tail[sizeof self->tail - 1]);");
    write_argument_folding(&draft->foreign, signature, "p", "hash");
    write_return(&draft->foreign, signature, "hash");
    FOREIGN_LINE(draft, "}");
}

static void write_helpers(struct draft *draft, const char *name)
{
    FOREIGN_LINE(draft, "static void %s_copy(void *to, const void *from) {", name);
    FOREIGN_LINE(draft, "struct %s *self = (struct %s *)to;", name, name);
    FOREIGN_LINE(draft, "note(\"copy helper\", self->seed, self->header.reserved);");
    FOREIGN_LINE(draft, "_Block_object_assign(&self->held, self->held, FIELD_IS_BLOCK);");
    FOREIGN_LINE(draft, "}");
    FOREIGN_LINE(draft, "static void %s_dispose(const void *block) {", name);
    FOREIGN_LINE(draft, "const struct %s *self = (const struct %s *)block;", name, name);
    FOREIGN_LINE(draft, "note(\"dispose helper\", self->seed, self->header.reserved);");
    FOREIGN_LINE(draft, "_Block_object_dispose(self->held, FIELD_IS_BLOCK);");
    FOREIGN_LINE(draft, "}");
}

const char *write_lender(struct draft *draft, const struct signature *signature)
{
    const char *name = new_name(draft, "lend");
    bool is_global = one_in(draft->dice, 4);
    bool has_helpers = !is_global && !one_in(draft->dice, 3);
    int tail = roll(draft->dice, 1, 99);
    FOREIGN_LINE(draft,
                 "struct %s { struct header header; const void *held; u64 seed; u8 tail[%d]; };",
                 name, tail);
    write_invoke_function(draft, signature, name);
    if (has_helpers)
        write_helpers(draft, name);
    FOREIGN_LINE(draft, "static const struct descriptor %s_descriptor = {0, %s + %d, %s};", name,
                 scratch_printf("offsetof(struct %s, tail)", name), tail,
                 has_helpers ? scratch_printf("%s_copy, %s_dispose", name, name) : "NULL, NULL");

    open_function(draft,
                  scratch_printf("u64 %s(const void *user, const void *held, u64 seed)", name));
    const char *start = is_global     ? "_NSConcreteGlobalBlock, IS_GLOBAL"
                        : has_helpers ? "_NSConcreteStackBlock, HAS_HELPERS"
                                      : "_NSConcreteStackBlock, 0";
    FOREIGN_LINE(draft, "%sstruct %s block = {{%s, 0, (void *)%s_invoke, &%s_descriptor}, %s, %s};",
                 is_global ? "static const " : "", name, start, name, name,
                 has_helpers ? "held" : "NULL", is_global ? "1" : "seed");
    if (!is_global)
        FOREIGN_LINE(draft, "block.tail[%d] = (u8)seed;", tail - 1);
    FOREIGN_LINE(draft, "seed = INVOKE(u64 (*)(const void *, const void *), user)(user, &block);");
    /* libdispatch knows its own blocks in this way. */
    FOREIGN_LINE(draft, "note(\"is its own\", block.header.invoke == (void *)%s_invoke, 0);", name);
    FOREIGN_LINE(draft, "return seed;");
    FOREIGN_LINE(draft, "}");
    return name;
}

static void write_leaf_loop(struct draft *draft, const char *leaf)
{
    int integers = roll(draft->dice, 7, 13);
    int reals = roll(draft->dice, 0, 14);
    open_function(draft, scratch_printf("u64 %s_loop(u64 seed, int rounds)", leaf));
    for (int i = 0; i < integers; i++)
        FOREIGN_LINE(draft, "u64 i%d = seed + %d;", i, i);
    for (int i = 0; i < reals; i++)
        FOREIGN_LINE(draft, "f64 r%d = %d;", i, i);
    FOREIGN_LINE(draft, "while (rounds--) {");
    FOREIGN_LINE(draft, "i0 += %s(i%d);", leaf, integers - 1);
    for (int i = 1; i < integers; i++)
        FOREIGN_LINE(draft, "i%d %s i%d;", i, one_of(draft->dice, LIST("+=", "^=", "-=")), i - 1);
    for (int i = 0; i < reals; i++)
        FOREIGN_LINE(draft, "r%d = r%d / 2 + (u8)i%d;", i, i, i % integers);
    FOREIGN_LINE(draft, "}");
    for (int i = 1; i < integers; i++)
        FOREIGN_LINE(draft, "i0 = mix(i0, i%d);", i);
    for (int i = 0; i < reals; i++)
        FOREIGN_LINE(draft, "i0 = mix(i0, (int)(r%d * 1024));", i);
    FOREIGN_LINE(draft, "return i0;");
    FOREIGN_LINE(draft, "}");
}

const char *write_leaf(struct draft *draft)
{
    const char *name = new_name(draft, "leaf");
    /* gcc trusts what it knows of a function only if no other module can replace it. */
    bool is_hidden = draft->recipe->layout != FOREIGN_PART_IN_LIBRARY;
    const char *visibility = is_hidden ? "__attribute__((visibility(\"hidden\"))) " : "";
    open_function(draft, scratch_printf("%sNOINLINE u64 %s(u64 x)", visibility, name));
    const char *result =
        one_of(draft->dice, LIST("x", "x + 1", "x * 2654435761 + 12345", "mix(x, x >> 7)"));
    FOREIGN_LINE(draft, "return %s;", result);
    FOREIGN_LINE(draft, "}");
    open_function(draft, scratch_printf("void *%s_address(void)", name));
    FOREIGN_LINE(draft, "return (void *)%s;", name);
    FOREIGN_LINE(draft, "}");
    write_leaf_loop(draft, name);
    return name;
}
