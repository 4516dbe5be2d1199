/* The programs in programs/blame/ are model-written and model-labelled. handler.h there explains
 * their marks. */
#include "analyzer/analysis/blame/statement.h"
#include "tests/support/support.h"

#include <criterion/parameterized.h>
#include <stdint.h>

#define PROGRAMS SOURCE_ROOT "/tests/analyzer/programs/blame"

struct shape {
    char file[64];
};

/* Sets of line numbers, which are below 64. */
struct lines {
    uint64_t certain, located, listed;
};

static uint64_t lines_marked(const char *source, const char *mark)
{
    uint64_t marked = 0;
    g_auto(GStrv) lines = g_strsplit(scratch_read(source), "\n", -1);
    for (size_t i = 0; lines[i]; i++)
        marked |= g_str_has_suffix(lines[i], mark) ? UINT64_C(1) << (i + 1) : 0;
    return marked;
}

static uint64_t line_of(const json_t *item)
{
    return UINT64_C(1) << json_integer_value(json_object_get(json_at(item, "location"), "line"));
}

static struct lines reported_lines(const json_t *report)
{
    struct lines found = {0};
    const json_t *findings = json_at(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i), *ledger = json_at(finding, "ledger");
        found.located |= line_of(finding);
        for (size_t j = 0; j < json_array_size(ledger); j++) {
            const json_t *line = json_array_get(ledger, j);
            if (json_is_false(json_at(line, "unbalanced")))
                continue;
            found.listed |= line_of(line);
            found.certain |= json_is_false(json_at(line, "doubtful")) ? line_of(line) : 0;
        }
    }
    return found;
}

static void expect_among(const char *label, const char *claim, uint64_t lines, uint64_t allowed)
{
    uint64_t others = lines & ~allowed;
    cr_expect(!others, "%s: line %d %s", label, g_bit_nth_lsf(others, -1), claim);
}

ParameterizedTestParameters(blame, names_the_marked_lines)
{
    static struct shape shapes[64];
    size_t count = 0;
    g_autoptr(GDir) folder = g_dir_open(PROGRAMS, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_assert(count < G_N_ELEMENTS(shapes));
        if (g_str_has_suffix(name, ".c") || g_str_has_suffix(name, ".cpp"))
            g_strlcpy(shapes[count++].file, name, sizeof shapes->file);
    }
    return cr_make_param_array(struct shape, shapes, count);
}

/* Without source text there are fewer clues: doubt is then allowed, and a wrong answer is not. */
ParameterizedTest(struct shape *shape, blame, names_the_marked_lines)
{
    const char *source = scratch_printf(PROGRAMS "/%s", shape->file), *blockprof = PATH_BLOCKPROF;
    uint64_t certain = lines_marked(source, "// certain"),
             likeliest = lines_marked(source, "// likeliest"),
             suspects = lines_marked(source, "// suspect"), marked = certain | likeliest | suspects;
    cr_assert(marked, "%s marks no line", shape->file);
    for (const char *const *flags = LIST("-O0 -g", "-O2 -g", "-O2 -g -fno-inline"); *flags;
         flags++) {
        bool dispatch = g_str_has_prefix(shape->file, "dispatch-");
        const char *program = program_build(
            (struct program){source, *flags, .runtime = dispatch ? RUNTIME_SWIFT : RUNTIME_DEBIAN});
        const char *profiles = run_preloaded((struct command){.argv = LIST(program)}).profiles;
        const char *label = scratch_printf("%s %s", shape->file, *flags);
        struct lines found = reported_lines(report_json(profiles));
        expect_among(label, "is not listed", marked, found.listed);
        expect_among(label, "is not certain", certain, found.certain);
        expect_among(label, "is not the likeliest", likeliest, found.located);
        expect_among(label, "is wrongly certain", found.certain, certain | likeliest);
        found = reported_lines(parse_json(
            RUN_OK(blockprof, "report", "--format", "json", "--no-source", profiles).out));
        expect_among(label, "is not listed without source", marked, found.listed);
        expect_among(label, "is wrongly certain without source", found.certain,
                     certain | likeliest);
    }
}

Test(blame, reads_where_a_reference_is_put)
{
    struct bp_statement field = bp_read_copy("if (a == b) job->done[at[0]] = Block_copy(b);");
    cr_expect_str_eq(field.variable, "job->done");
    struct bp_statement local = bp_read_copy("handler_t kept = b ? (handler_t)RETAIN(b) : NULL;");
    cr_expect_str_eq(local.variable, "kept");
    cr_expect(bp_read_copy("n = 1; return Block_copy(^{ x = 2; });").returns);
}

Test(blame, reads_no_variable_where_there_is_none)
{
    for (const char *const *line = LIST("n = 1; Block_copy(b);", "{.done = Block_copy(b)},",
                                        "slot(i)->done = Block_copy(b);");
         *line; line++) {
        struct bp_statement statement = bp_read_copy(*line);
        cr_expect_str_empty(statement.variable, "%s", *line);
    }
}

Test(blame, reads_what_is_released)
{
    struct bp_statement field = bp_read_release("if (ok) Block_release(slots[i].done );");
    cr_expect_str_eq(field.variable, "slots.done");
    struct bp_statement broken = bp_read_release("Block_release(]]");
    cr_expect_str_empty(broken.variable);
}
