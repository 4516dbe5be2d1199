#include "tests/differential/generator.h"

#include "tests/differential/signatures.h"
#include "tests/differential/statements.h"
#include "tests/support/scratch.h"

enum { FUNCTIONS = 3, STATEMENTS_EACH = 9 };

static void write_openings(struct draft *draft)
{
    HEADER_LINE(draft, "#include \"tests/differential/programs/common.h\"");
    if (draft->recipe->is_cpp)
        HEADER_LINE(draft, "extern \"C\" {");
    FOREIGN_LINE(draft, "#include \"generated.h\"");
    FOREIGN_LINE(draft, "#include \"tests/differential/programs/common.c\"");
    BLOCKS_LINE(draft, "#include \"generated.h\"");
    if (draft->recipe->runtime == SWIFT_SHARED)
        BLOCKS_LINE(draft, "#include <dispatch/dispatch.h>");
    BLOCKS_LINE(draft, "static void *slots[%d];", SIGNATURES);
    BLOCKS_LINE(draft,
                "static NOINLINE void run_noescape(__attribute__((noescape)) action block) {");
    BLOCKS_LINE(draft, "block();");
    BLOCKS_LINE(draft, "}");
}

static void write_function(struct draft *draft, int index)
{
    struct scope scope = {draft, .hash = "hash"};
    scope_add(&scope, (struct variable){VALUE, scope.hash, .type = &type_u64});
    BLOCKS_LINE(draft, "static %su64 function%d(u64 hash) {",
                one_in(draft->dice, 2) ? "NOINLINE " : "", index);
    BLOCKS_LINE(draft, "refuel();");
    write_statements(&scope, STATEMENTS_EACH);
    BLOCKS_LINE(draft, "note(\"function\", %d, hash);", index);
    BLOCKS_LINE(draft, "return hash;");
    BLOCKS_LINE(draft, "}");
}

static void write_entry(struct draft *draft)
{
    BLOCKS_LINE(draft, "int run_program(void) {");
    BLOCKS_LINE(draft, "u64 hash = %d;", roll(draft->dice, 1, 9999));
    /* The second round finds blocks in the slots, and the profiler's caches warm. */
    BLOCKS_LINE(draft, "for (int round = 0; round < 2; round++) {");
    for (int i = 0; i < FUNCTIONS; i++)
        BLOCKS_LINE(draft, "hash = function%d(hash);", i);
    BLOCKS_LINE(draft, "}");
    BLOCKS_LINE(draft, "keep_in(&slots[0], (const void *)^{ note(\"kept\", hash, 0); });");
    /* Blocks that a global holds at exit are not lost, unless its module has been unloaded. */
    if (one_in(draft->dice, 2) || recipe_is_plugin(draft->recipe))
        BLOCKS_LINE(draft, "for (int i = 0; i < %d; i++) keep_in(&slots[i], NULL);", SIGNATURES);
    if (one_in(draft->dice, 3))
        BLOCKS_LINE(draft, "run_action((const void *)^{ exit(hash %% %d); });", STATUS_LIMIT);
    BLOCKS_LINE(draft, "return hash %% %d;", STATUS_LIMIT);
    BLOCKS_LINE(draft, "}");
}

static const char *finished(struct text text)
{
    return scratch_own(g_string_free(text.lines, FALSE), g_free);
}

struct generated generate(unsigned seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    struct recipe recipe = recipe_choose(seed, dice);
    struct draft draft = {
        .recipe = &recipe,
        .dice = dice,
        .header.lines = g_string_new(""),
        .blocks.lines = g_string_new(""),
        .foreign.lines = g_string_new(""),
    };
    write_openings(&draft);
    declare_signatures(&draft);
    for (int i = 0; i < FUNCTIONS; i++)
        write_function(&draft, i);
    write_entry(&draft);
    if (recipe.is_cpp)
        HEADER_LINE(&draft, "}");
    return (struct generated){
        recipe, {finished(draft.header), finished(draft.blocks), finished(draft.foreign)}};
}
