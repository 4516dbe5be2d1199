/* Judges the report on each generated program by the lines that the generator knows are guilty. */
#include "tests/blame/generator.h"
#include "tests/support/support.h"

#include <stdio.h>

enum { USUAL_PROGRAMS = 20, FIRST_SEED = 100000 };

struct score {
    int programs; /* in which the mistake showed, and more than one line could have made it */
    int certain, wrongly_certain, first, listed, suspects;
};

static json_t *report_on(const struct generated *generated)
{
    const char *program = program_build(generated->program);
    return report_json(run_preloaded((struct command){.argv = LIST(program)}).profiles);
}

static const char *position_of(const json_t *item)
{
    const json_t *location = json_at(item, "location");
    const char *file = json_string_value(json_object_get(location, "file"));
    return scratch_printf("%s:%lld", file ? strrchr(file, '/') + 1 : "",
                          json_integer_value(json_object_get(location, "line")));
}

/* To name a shared helper is wrong if the label names an innocent caller of it. */
static bool is_guilty(const struct generated *generated, const char *position, const char *label)
{
    for (size_t i = 0; i < generated->guilty_count; i++) {
        const struct guilty_line *guilty = &generated->guilty[i];
        bool caller_fits = !strstr(label, " for ") ||
                           g_str_has_suffix(label, scratch_printf(" for %s", guilty->position));
        if (strcmp(position, guilty->position) == 0 ||
            (g_strcmp0(position, guilty->helper) == 0 && caller_fits))
            return true;
    }
    return false;
}

static void add_program(struct score *score, const struct generated *generated,
                        enum mistake mistake)
{
    const json_t *findings = json_at(report_on(generated), "findings");
    g_autoptr(GHashTable) candidates = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) suspects = g_hash_table_new(g_str_hash, g_str_equal);
    bool certain = false, wrongly_certain = false, first = true, listed = false;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (strcmp(string_at(finding, "kind"), mistake == LEAK ? "leak" : "over-release") != 0)
            continue;
        first &= is_guilty(generated, position_of(finding), "");
        for (size_t j = 0; j < json_array_size(json_at(finding, "ledger")); j++) {
            const json_t *line = json_array_get(json_at(finding, "ledger"), j);
            const char *position = position_of(line);
            if ((integer_at(line, "change") > 0) == (mistake == LEAK))
                g_hash_table_add(candidates, (char *)position);
            if (!json_is_true(json_at(line, "unbalanced")))
                continue;
            bool is_right = is_guilty(generated, position, string_at(line, "label"));
            bool is_certain = json_is_false(json_at(line, "doubtful"));
            g_hash_table_add(suspects, (char *)position);
            listed |= is_right;
            certain |= is_certain;
            wrongly_certain |= is_certain && !is_right;
        }
    }
    if (g_hash_table_size(candidates) < 2)
        return;
    if (wrongly_certain)
        printf("wrongly certain: %s\n", generated->program.name);
    score->programs++;
    score->certain += certain;
    score->wrongly_certain += wrongly_certain;
    score->first += first;
    score->listed += listed;
    score->suspects += (int)g_hash_table_size(suspects);
}

static int program_count(void)
{
    const char *wanted = g_getenv("BLAME_PROGRAMS");
    return wanted ? (int)g_ascii_strtoll(wanted, NULL, 10) : USUAL_PROGRAMS;
}

/* The bounds leave room for the luck of a small sample. */
static void measure(const char *idioms_name, enum mistake mistake)
{
    int count = program_count();
    const GArray *idioms = idioms_read(idioms_name);
    struct score score = {0};
    for (int seed = FIRST_SEED; seed < FIRST_SEED + count; seed++) {
        struct generated generated =
            generate_program(idioms, mistake, seed, scratch_printf("%d", seed));
        add_program(&score, &generated, mistake);
    }
    const char *summary = scratch_printf(
        "%s %s: %d programs, %d certain (%d wrongly), %d first, %d listed, %d suspects",
        idioms_name, mistake == LEAK ? "leaks" : "over-releases", score.programs, score.certain,
        score.wrongly_certain, score.first, score.listed, score.suspects);
    if (count != USUAL_PROGRAMS)
        puts(summary);
    cr_expect(score.programs * 100 >= count * 80, "too few mistakes were found. %s", summary);
    cr_expect(score.certain >= score.programs / 50, "seldom certain. %s", summary);
    cr_expect(score.wrongly_certain * 100 <= score.certain, "wrongly certain. %s", summary);
    cr_expect(score.first * 100 >= score.programs * 50, "seldom first. %s", summary);
    cr_expect(score.listed * 100 >= score.programs * (mistake == LEAK ? 95 : 80), "%s", summary);
    cr_expect(score.suspects * 10 <= score.programs * 35, "too many suspects. %s", summary);
}

Test(tuned, leaks)
{
    measure("tuned", LEAK);
}

Test(tuned, over_releases)
{
    measure("tuned", OVER_RELEASE);
}

Test(held_out, leaks)
{
    measure("held-out", LEAK);
}

Test(held_out, over_releases)
{
    measure("held-out", OVER_RELEASE);
}

Test(generator, programs_are_correct_but_for_their_mistake)
{
    for (const char *const *name = LIST("tuned", "held-out"); *name; name++) {
        const GArray *idioms = idioms_read(*name);
        for (int seed = 0; seed < program_count() / 4; seed++) {
            struct generated generated =
                generate_program(idioms, NO_MISTAKE, seed, scratch_printf("%s-%d", *name, seed));
            cr_expect_eq(json_array_size(json_at(report_on(&generated), "findings")), 0, "%s",
                         scratch_read(generated.program.source));
        }
    }
}
