/* The programs in programs/blame/ are model-written and model-labelled. */
#include "analyzer/analysis/blame.h"
#include "analyzer/analysis/blame/names.h"
#include "analyzer/analysis/blame/statement.h"
#include "analyzer/analysis/blame/transport.h"
#include "analyzer/profile/place.h"
#include "analyzer/symbols/symbolize.h"
#include "tests/support/support.h"

#include <criterion/parameterized.h>

#define PROGRAMS SOURCE_ROOT "/tests/analyzer/programs/blame"

struct shape {
    char file[64];
};

/* Sets of line numbers, which are below 64. */
struct lines {
    uint64_t blamed, toss_up;
};

static struct lines marked_lines(const char *source)
{
    struct lines marked = {0};
    g_auto(GStrv) lines = g_strsplit(scratch_read(source), "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        marked.blamed |= (uint64_t)g_str_has_suffix(lines[i], "// blamed") << (i + 1);
        marked.toss_up |= (uint64_t)g_str_has_suffix(lines[i], "// toss-up") << (i + 1);
    }
    return marked;
}

static void add_suspects(struct lines *found, const struct bp_habits *habits,
                         const struct bp_leak_member *member)
{
    if (member->role == BP_ROLE_INDIRECT ||
        habits->profile->sites[member->site].kind != BP_SITE_COPY)
        return;
    struct bp_blame blame = bp_blame(habits, member);
    for (size_t i = 0; i < blame.count; i++) {
        uint64_t *set = blame.suspects[i].certain ? &found->blamed : &found->toss_up;
        *set |= UINT64_C(1) << bp_site_place(habits->profile, blame.suspects[i].site)->line;
    }
}

static struct lines suspected_lines(const char *profiles, bool no_source)
{
    struct bp_error err = {0};
    g_autoptr(bp_profile) profile = bp_open_profiles(
        (char *const *)&profiles, 1, &(struct bp_symbol_options){.no_source = no_source}, &err);
    cr_assert(profile, "%s", err.cause);
    g_autoptr(bp_habits) habits = bp_habits_new(profile);
    struct lines found = {0};
    for (size_t i = 0; i < profile->leak_count; i++) {
        for (size_t j = 0; j < profile->leaks[i].member_count; j++)
            add_suspects(&found, habits, &profile->leaks[i].members[j]);
    }
    return found;
}

static const char *spell(struct lines lines)
{
    const char *text = "";
    for (int line = 0; line < 64; line++) {
        if ((lines.blamed | lines.toss_up) >> line & 1)
            text = scratch_printf("%s %d%s", text, line, lines.blamed >> line & 1 ? "" : "?");
    }
    return text;
}

ParameterizedTestParameters(blame, names_the_marked_lines)
{
    static struct shape shapes[64];
    size_t count = 0;
    g_autoptr(GDir) folder = g_dir_open(PROGRAMS, 0, NULL);
    for (const char *name; count < G_N_ELEMENTS(shapes) && (name = g_dir_read_name(folder));) {
        if (g_str_has_suffix(name, ".c") || g_str_has_suffix(name, ".cpp"))
            g_strlcpy(shapes[count++].file, name, sizeof shapes->file);
    }
    return cr_make_param_array(struct shape, shapes, count);
}

/* Without source text there are fewer clues: doubt is then allowed, and a wrong answer is not. */
ParameterizedTest(struct shape *shape, blame, names_the_marked_lines)
{
    const char *source = scratch_printf(PROGRAMS "/%s", shape->file);
    struct lines marked = marked_lines(source);
    for (const char *const *flags = LIST("-O0 -g", "-O2 -g", "-O2 -g -fno-inline"); *flags;
         flags++) {
        bool dispatch = g_str_has_prefix(shape->file, "dispatch-");
        const char *program = program_build(
            (struct program){source, *flags, .runtime = dispatch ? RUNTIME_SWIFT : RUNTIME_DEBIAN});
        const char *profiles = run_preloaded((struct command){.argv = LIST(program)}).profiles;
        struct lines found = suspected_lines(profiles, false);
        cr_expect(found.blamed == marked.blamed && found.toss_up == marked.toss_up,
                  "%s %s: blamed%s, not%s", shape->file, *flags, spell(found), spell(marked));
        found = suspected_lines(profiles, true);
        cr_expect(!(found.blamed & ~marked.blamed) &&
                      !(marked.blamed & ~(found.blamed | found.toss_up)),
                  "%s %s, without source: blamed%s, not%s", shape->file, *flags, spell(found),
                  spell(marked));
    }
}

Test(blame, reads_where_a_reference_is_put)
{
    struct bp_statement field =
        bp_read_acquisition("if (a == b) job->done[at[0]] = Block_copy(b);");
    cr_expect_str_eq(field.target.name, "done");
    cr_expect(field.target.is_field);
    struct bp_statement hidden = bp_read_acquisition("handler_t kept = (handler_t)keep(b);");
    cr_expect_str_eq(hidden.target.name, "kept");
    cr_expect_str_eq(hidden.callee, "keep");
    cr_expect(!hidden.target.is_field);
    cr_expect(bp_read_acquisition("n = 1; return Block_copy(^{ x = 2; });").returns);
    struct bp_statement dropped = bp_read_acquisition("n = 1; Block_copy(b);");
    cr_expect_str_empty(dropped.target.name);
}

Test(blame, reads_what_is_released)
{
    struct bp_statement field = bp_read_release("if (ok) Block_release(slot(i)->done );");
    cr_expect_str_eq(field.operand.name, "done");
    struct bp_statement wrapped = bp_read_release("for (;;) unsubscribe(i);");
    cr_expect_str_eq(wrapped.callee, "unsubscribe");
    struct bp_statement broken = bp_read_release("Block_release(]]");
    cr_expect_str_empty(broken.operand.name);
}

Test(blame, knows_opposite_names)
{
    cr_expect(bp_names_are_opposite("bus_subscribe", "bus_unsubscribe"));
    cr_expect(bp_names_are_opposite("Timers::addTimer", "Timers::removeAll"));
    cr_expect(bp_names_are_opposite("Job::Job", "Job::~Job"));
    cr_expect(!bp_names_are_opposite("Task::Task", "Job::~Job"));
    cr_expect(!bp_names_are_opposite("unsubscribe", "subscribe"));
    cr_expect(!bp_names_are_opposite("address_of", "remove"));
}

enum { SIDE = 4, UNITS = 7 };

/* Tries every way to give the units from `unit` on to columns that have room. */
static int best_gain(struct bp_transport *problem, const int *row_of, int unit)
{
    int best = unit == UNITS ? 0 : INT_MIN;
    for (size_t column = 0; column < SIDE && unit < UNITS; column++) {
        if (problem->demand[column]-- > 0) {
            int gain = problem->gain[row_of[unit]][column] + best_gain(problem, row_of, unit + 1);
            best = MAX(best, gain);
        }
        problem->demand[column]++;
    }
    return best;
}

Test(blame, pairing_is_as_good_as_an_exhaustive_search)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        struct bp_transport problem = {.rows = SIDE, .columns = SIDE};
        int row_of[UNITS];
        for (int unit = 0; unit < UNITS; unit++) {
            problem.supply[row_of[unit] = g_rand_int_range(random, 0, SIDE)]++;
            problem.demand[g_rand_int_range(random, 0, SIDE)]++;
        }
        for (int cell = 0; cell < SIDE * SIDE; cell++)
            problem.gain[cell / SIDE][cell % SIDE] = g_rand_int_range(random, -50, 50);
        bp_transport_solve(&problem);
        int64_t gain = 0;
        for (int cell = 0; cell < SIDE * SIDE; cell++)
            gain += problem.flow[cell / SIDE][cell % SIDE] * problem.gain[cell / SIDE][cell % SIDE];
        cr_assert_eq(gain, best_gain(&problem, row_of, 0), "round %d", round);
    }
}
