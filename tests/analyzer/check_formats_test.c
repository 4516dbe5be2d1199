/* JUnit XML, SARIF and GitHub annotations, from a source whose path and text are full of markup. */
#include "tests/analyzer/check_support.h"
#include "tests/analyzer/tour.h"

#define AWKWARD_PATH "src/a,b: <c>&'%.c"

static void build_awkward_program(void)
{
    const char *source = scratch_write(
        AWKWARD_PATH,
        "#include <Block.h>\n"
        "#include <stdio.h>\n"
        "void (^slot)(void);\n"
        "int main(int argc, char **argv) {\n"
        "    slot = Block_copy(^{ printf(\"]]></failure> %0A \x1b[2J \xff %d\", argc); });\n"
        "    slot = NULL;\n"
        "}\n");
    program_build((struct program){source, "-O0 -g -w", .name = "app"});
    scratch_mkdir(".git");
}

TestSuite(check_formats, .init = build_awkward_program);

static const char *in_junit(const char *xpath)
{
    require_tool("xmllint");
    const char *found =
        RUN_OK("xmllint", "--xpath", scratch_printf("string(%s)", xpath), "out.xml").out;
    return g_strchomp(scratch_own(g_strdup(found), g_free));
}

Test(check_formats, junit_has_a_failure_for_each_finding_and_broken_budget)
{
    CHECK(1, "--junit", "out.xml", "--max-copies", "0", "--", "./app");
    cr_expect_str_eq(in_junit("//testsuite/@failures"), "2");
    cr_expect_str_eq(in_junit("count(//failure)"), "2");
    cr_expect_str_eq(in_junit("//testcase[1]/@file"), AWKWARD_PATH);
    cr_expect_str_eq(in_junit("//testcase[1]/@line"), "5");
    expect_contains(in_junit("//testcase[1]/failure"), "]]></failure> %0A \\x1b[2J \\xff");
}

Test(check_formats, missing_evidence_shows_in_each)
{
    expect_contains(
        CHECK(2, "--junit", "out.xml", "--sarif", "out.sarif", "--github", "--", "true"),
        "\n::error title=missing evidence::");
    cr_expect_str_eq(in_junit("count(//error)"), "1");
    const json_t *log = parse_json(scratch_read("out.sarif"));
    cr_expect(json_is_false(json_at(log, "runs.0.invocations.0.executionSuccessful")));
}

Test(check_formats, sarif_locates_a_finding_from_the_work_trees_top)
{
    struct outcome outcome = command_run(
        (struct command){.argv = LIST((PATH_BLOCKPROF), "check", "--sarif", "-", "--", "../app"),
                         .folder = scratch_mkdir("build")});
    const json_t *log = parse_json(outcome.out), *result = json_at(log, "runs.0.results.0");
    cr_expect_str_eq(string_at(log, "version"), "2.1.0");
    cr_expect_str_eq(string_at(result, "level"), "error");
    const char *rule =
        scratch_printf("runs.0.tool.driver.rules.%lld.id", integer_at(result, "ruleIndex"));
    cr_expect_str_eq(string_at(log, rule), "leak");
    const json_t *where = json_at(result, "locations.0.physicalLocation");
    cr_expect_str_eq(string_at(where, "artifactLocation.uri"), "src/a%2Cb%3A%20%3Cc%3E%26%27%25.c");
    cr_expect_eq(integer_at(where, "region.startLine"), 5);
}

Test(check_formats, sarif_has_what_github_reads)
{
    CHECK(1, "--sarif", "out.sarif", "--", "./app");
    const json_t *run = json_at(parse_json(scratch_read("out.sarif")), "runs.0");
    const json_t *rules = json_at(run, "tool.driver.rules");
    cr_expect_gt(json_array_size(rules), 0);
    for (size_t i = 0; i < json_array_size(rules); i++) {
        for (const char *const *part = LIST("shortDescription", "fullDescription", "help"); *part;
             part++) {
            const char *text = string_at(rules, scratch_printf("%zu.%s.text", i, *part));
            cr_expect(text[0] && strlen(text) <= 1024, "rule %zu, %s: \"%s\"", i, *part, text);
        }
    }
}

Test(check_formats, a_sarif_flow_runs_from_main_to_the_fault)
{
    tour_build(NULL);
    CHECK(1, "--sarif", "out.sarif", "--", "./tour", "leak");
    const json_t *result = json_at(parse_json(scratch_read("out.sarif")), "runs.0.results.0");
    const json_t *steps = json_at(result, "codeFlows.0.threadFlows.0.locations");
    cr_expect_str_eq(string_at(steps, "0.location.message.text"), "called in main");
    const json_t *last = json_array_get(steps, json_array_size(steps) - 1);
    cr_expect(json_equal(json_at(last, "location.physicalLocation"),
                         json_at(result, "locations.0.physicalLocation")));
}

/* Private repositories need `actions: read`, and GitHub has deprecated upload-sarif before v4. */
Test(check_formats, the_manuals_workflow_may_upload_sarif)
{
    const char *manual = scratch_read(source_path("docs/ci.md"));
    for (const char *const *permission =
             LIST("actions: read", "contents: read", "security-events: write");
         *permission; permission++)
        expect_contains(manual, *permission);
    cr_expect_not(g_regex_match_simple("upload-sarif@v[1-3]\\b", manual, 0, 0));
}

Test(check_formats, a_known_finding_is_marked_and_not_annotated)
{
    CHECK(0, "--write-baseline", "known.json", "--", "./app");
    expect_lacks(CHECK(0, "--baseline", "known.json", "--junit", "out.xml", "--sarif", "out.sarif",
                       "--github", "--", "./app"),
                 "::");
    cr_expect_str_eq(in_junit("count(//skipped)"), "1");
    cr_expect_str_eq(
        string_at(parse_json(scratch_read("out.sarif")), "runs.0.results.0.baselineState"),
        "unchanged");
}

Test(check_formats, an_annotation_is_one_escaped_line)
{
    const char *out =
        RUN((PATH_BLOCKPROF), "check", "--github", "--source-root", "src", "--", "./app").out;
    cr_assert(g_str_has_prefix(out, "\n::error file=a%2Cb%3A <c>&'%25.c,line=5,title=leak%3A "),
              "%s", out);
    cr_expect_str_eq(strchr(out + 1, '\n'), "\n");
    expect_contains(out, "</failure> %250A");
}
