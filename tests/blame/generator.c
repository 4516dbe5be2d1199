#include "tests/blame/generator.h"

#include "tests/blame/owner.h"
#include "tests/support/support.h"

enum { MOST_OWNERS = 4 };

struct plan {
    struct writing writing;
    GRand *random;
    const char *folder;
    struct owner owners[MOST_OWNERS]; /* the first is given the literal, and can lend it */
    int owner_count;
    enum section next[MOST_OWNERS]; /* each owner's next step in the round */
};

static bool has(const struct owner *owner, enum section section)
{
    return owner->idiom->sections >> section & 1;
}

static bool uses(const struct plan *plan, const char *prefix)
{
    bool found = false;
    for (int i = 0; i < plan->owner_count; i++)
        found |= g_str_has_prefix(plan->owners[i].idiom->name, prefix);
    return found;
}

static struct owner pick_owner(struct plan *plan, const GArray *idioms)
{
    int index = g_rand_int_range(plan->random, 0, (int)idioms->len);
    struct owner owner = {&plan->writing, &g_array_index(idioms, struct idiom, index),
                          .names = names_new(&plan->writing.naming)};
    owner.keeps_frames = g_rand_boolean(plan->random);
    return owner;
}

static void pick_owners(struct plan *plan, const GArray *idioms, enum mistake mistake)
{
    plan->owner_count = g_rand_int_range(plan->random, 2, MOST_OWNERS + 1);
    /* Without the first owner's copy the block would stay on the stack. */
    int guilty = g_rand_int_range(plan->random, mistake == OVER_RELEASE, plan->owner_count);
    for (int i = 0; i < plan->owner_count; i++) {
        struct owner *owner = &plan->owners[i];
        do
            *owner = pick_owner(plan, idioms);
        while ((i == 0 && !has(owner, PEEK)) ||
               (i == guilty && mistake && !owner_make_mistake(owner, mistake)));
    }
}

static bool can_lend(const struct plan *plan, int owner)
{
    return has(&plan->owners[owner], PEEK) && plan->next[owner] > TAKE && plan->next[owner] <= END;
}

/* Any owner but this one that has the block now, or -1. */
static int pick_lender(const struct plan *plan, int other_than)
{
    int lender = -1, choices = 0;
    for (int i = 0; i < plan->owner_count; i++) {
        if (i != other_than && can_lend(plan, i) && !g_rand_int_range(plan->random, 0, ++choices))
            lender = i;
    }
    return lender;
}

/* The last lender stays until all have had the block. */
static bool may_step(const struct plan *plan, int owner)
{
    if (plan->next[owner] != END || pick_lender(plan, owner) >= 0)
        return plan->next[owner] <= END;
    for (int i = 0; i < plan->owner_count; i++) {
        if (plan->next[i] < END)
            return false;
    }
    return true;
}

static void put_step(struct plan *plan, int index, struct source_file *file)
{
    struct owner *owner = &plan->owners[index];
    int lender = pick_lender(plan, index);
    const char *block = lender >= 0             ? owner_peek(&plan->owners[lender])
                        : can_lend(plan, index) ? owner_peek(owner)
                                                : "^{ work += turn; }";
    enum section section = plan->next[index]++;
    if (section != USE || !has(owner, USE)) {
        owner_put_section(owner, section, block, file, 4);
        return;
    }
    put_line(file, 4, "for (int i = 0; i < %s; i++) {",
             pick_word(plan->random, "1 1 1 2 3 turn+1"));
    owner_put_section(owner, USE, block, file, 8);
    put_line(file, 4, "}");
}

static void put_round(struct plan *plan, struct source_file *file)
{
    for (int i = 0; i < plan->owner_count; i++)
        plan->next[i] = TAKE;
    put_line(file, 0, "static void play(int turn) {");
    put_step(plan, 0, file);
    for (int steps = 1; steps < plan->owner_count * (END - TAKE + 1);) {
        int owner = g_rand_int_range(plan->random, 0, plan->owner_count);
        if (may_step(plan, owner)) {
            put_step(plan, owner, file);
            steps++;
        }
    }
    put_line(file, 0, "}");
}

static void put_main(struct plan *plan, struct source_file *file)
{
    put_line(file, 0, "int main(void) {");
    if (uses(plan, "dispatch-"))
        put_line(file, 4, "work_queue = dispatch_queue_create(\"work\", NULL);");
    put_line(file, 4, "for (int turn = 0; turn < %s; turn++)", pick_word(plan->random, "1 2 3 5"));
    put_line(file, 8, "play(turn);");
    for (int i = 0; i < plan->owner_count; i++)
        owner_put_section(&plan->owners[i], FINALLY, NULL, file, 4);
    put_line(file, 4, "return 0;");
    put_line(file, 0, "}");
}

static const char *save(const struct plan *plan, struct source_file *file)
{
    g_autofree char *text = g_string_free(file->text, FALSE);
    return scratch_write(scratch_printf("%s/%s", plan->folder, file->name), text);
}

static void put_declarations(struct plan *plan, struct source_file *file)
{
    put_line(file, 0, "#include <Block.h>");
    put_line(file, 0, "#include <pthread.h>");
    put_line(file, 0, "#include <stdlib.h>");
    if (uses(plan, "dispatch-")) {
        put_line(file, 0, "#include <dispatch/dispatch.h>");
        put_line(file, 0, "static dispatch_queue_t work_queue;");
    }
    put_line(file, 0, "typedef void (^handler_t)(void);");
    put_line(file, 0, "static volatile int work;");
    put_shared_helpers(&plan->writing, file);
}

static void put_owners_code(struct plan *plan, struct source_file *file)
{
    bool in_files_of_their_own = g_rand_boolean(plan->random);
    int first = g_rand_int_range(plan->random, 0, plan->owner_count);
    for (int i = 0; i < plan->owner_count; i++) {
        struct owner *owner = &plan->owners[(first + i) % plan->owner_count];
        if (!in_files_of_their_own) {
            owner_put_section(owner, CODE, NULL, file, 0);
            continue;
        }
        struct source_file part = {scratch_printf("%s.h", names_get(&owner->names, "file")),
                                   g_string_new(NULL), 0};
        owner_put_section(owner, CODE, NULL, &part, 0);
        put_line(file, 0, "#include \"%s\"", part.name);
        save(plan, &part);
    }
}

static void put_answer(const struct plan *plan, struct source_file *file)
{
    const struct generated *result = plan->writing.result;
    put_line(file, 0, "// flags: %s", result->program.flags);
    for (int i = 0; i < plan->owner_count; i++)
        put_line(file, 0, "// %s: %s", plan->owners[i].mistaken ? "mistaken" : "correct",
                 plan->owners[i].idiom->name);
    for (size_t i = 0; i < result->guilty_count; i++)
        put_line(file, 0, "// guilty: %s %s", result->guilty[i].position,
                 result->guilty[i].helper ? result->guilty[i].helper : "");
}

struct generated generate_program(const GArray *idioms, enum mistake mistake, unsigned seed,
                                  const char *folder)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct generated result = {0};
    struct plan plan = {{naming_new(random), .result = &result}, random, .folder = folder};
    pick_owners(&plan, idioms, mistake);
    struct source_file file = {uses(&plan, "c++-") ? "main.cpp" : "main.c", g_string_new(NULL), 0};
    put_declarations(&plan, &file);
    put_owners_code(&plan, &file);
    put_round(&plan, &file);
    put_main(&plan, &file);
    result.program = (struct program){
        .flags = scratch_printf("-w -g %s", pick_word(random, "-O0 -O2")),
        .runtime = uses(&plan, "dispatch-") ? RUNTIME_SWIFT : RUNTIME_DEBIAN,
        .name = scratch_printf("%s/main", folder),
    };
    put_answer(&plan, &file);
    result.program.source = save(&plan, &file);
    return result;
}
