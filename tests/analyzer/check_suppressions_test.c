#include "analyzer/base/pattern.h"
#include "tests/analyzer/check_support.h"

#define SUPPRESSING(text) "--suppressions", scratch_write("rules.supp", text)

TestSuite(check_suppressions, .init = build_subject);

static const char *random_word(GRand *random, const char *letters)
{
    char word[8] = "";
    for (int length = g_rand_int_range(random, 1, sizeof word); length--;)
        word[length] = letters[g_rand_int_range(random, 0, (int)strlen(letters))];
    return scratch_printf("%s", word);
}

Test(suppression_patterns, agree_with_regular_expressions)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        const char *text = random_word(random, "ab");
        const char *pattern = scratch_printf("%s%s%s", round & 1 ? "^" : "",
                                             random_word(random, "ab*"), round & 2 ? "$" : "");
        g_autoptr(GString) expression = g_string_new(pattern);
        g_string_replace(expression, "*", ".*", 0);
        cr_assert_eq(bp_pattern_matches(pattern, text),
                     g_regex_match_simple(expression->str, text, 0, 0), "%s on %s", pattern, text);
    }
}

Test(check_suppressions, match_the_function_file_or_module_of_any_frame)
{
    const char *leak = RECORD("leak");
    CHECK(0, SUPPRESSING("leak:own_leak"), leak);
    CHECK(0, SUPPRESSING("leak:^own*k$"), leak);
    CHECK(0, SUPPRESSING("leak:programs/gate_*.c$"), leak);
    CHECK(0, SUPPRESSING("leak:/subject$"), leak);
    CHECK(0, SUPPRESSING("leak:^gate_subject.c:15$"), leak);
    CHECK(1, SUPPRESSING("leak:^wn_leak"), leak);
    CHECK(1, SUPPRESSING("over-release:own_leak"), leak);
}

Test(check_suppressions, silence_one_caller_of_a_line_and_not_the_other)
{
    const char *both = RECORD("vendor-leak", "leak");
    const char *printed = CHECK(1, SUPPRESSING("leak:vendor_leak"), both);
    expect_contains(printed, "own_leak");
    expect_lacks(printed, "vendor_leak");
    CHECK(0, SUPPRESSING("leak:vendor_leak"), "--max-leaked-bytes", "36", both);
}

Test(check_suppressions, cover_every_kind)
{
    const char *cycle = RECORD("cycle");
    CHECK(0, SUPPRESSING("leak:^cycle$"), cycle);
    CHECK(0, SUPPRESSING("retain-cycle:^cycle$"), cycle);
    CHECK(1, SUPPRESSING("retain-cycle:*"), RECORD("leak"));
    CHECK(0, SUPPRESSING("over-release:over_release"), RECORD("over-release"));
    CHECK(0, SUPPRESSING("reachable:^keep$"), "--fail-on", "reachable", RECORD("keep"));
}

Test(check_suppressions, take_along_what_a_root_holds_and_spare_its_neighbours)
{
    const char *chain = program_build(
        (struct program){"tests/cases/bugs/middleware-chain-outer-dropped.c", .flags = "-O0 -g"});
    CHECK(0, SUPPRESSING("leak:^with_logging$"), "--max-leaked-bytes", "0", "--", chain);
    const char *pair = program_build(
        (struct program){"tests/cases/bugs/future-never-destroyed.c", .flags = "-O0 -g"});
    expect_contains(CHECK(1, SUPPRESSING("leak:^__fetch_block_invoke$"), "--", pair), "1 block");
}

Test(check_suppressions, unused_ones_are_listed)
{
    const char *printed =
        CHECK(0, SUPPRESSING("leak:store\nleak:gone\nleak:main\n"), RECORD("leak"));
    expect_contains(printed, "rules.supp:2: unused suppression leak:gone");
    expect_contains(printed, "2 suppressions used");
}

Test(check_suppressions, read_the_same_however_they_were_saved)
{
    const char *leak = RECORD("leak");
    CHECK(0, SUPPRESSING("\xef\xbb\xbfleak:^own_leak$\r\n"), leak);
    CHECK(0, SUPPRESSING("# caf\xe9\r\r \t\r  Leak : ^own_leak$\xc2\xa0\t# until v2"), leak);
}

Test(check_suppressions, a_bad_line_is_named_by_number)
{
    const char *leak = RECORD("leak");
    expect_contains(CHECK(2, SUPPRESSING("# a\r\n\r\nown_leak\r\n"), leak), "rules.supp:3:");
    expect_contains(CHECK(2, SUPPRESSING("leak:a\nrace:b\n"), leak), "rules.supp:2: 'race'");
    expect_contains(CHECK(2, SUPPRESSING("leak: \n"), leak), "no pattern");
}

Test(check_suppressions, generated_ones_cover_the_run_and_nothing_else)
{
    const char *faulty = RECORD("leak", "over-release");
    CHECK(1, "--write-suppressions", "made.supp", faulty);
    expect_lacks(CHECK(0, "--suppressions", "made.supp", faulty), "unused");
    expect_contains(scratch_read("made.supp"), "\nleak:^block in keep$\n");
    CHECK(1, "--suppressions", "made.supp", RECORD("cycle"));
    expect_contains(
        CHECK(2, "--suppressions", "made.supp", "--write-suppressions", "made.supp", faulty),
        "would replace");
}

Test(check_suppressions, generated_ones_work_without_symbols)
{
    program_build((struct program){SUBJECT_SOURCE, "-O0 -s", .name = "subject"});
    CHECK(1, "--write-suppressions", "made.supp", "--", "./subject", "leak");
    CHECK(0, "--suppressions", "made.supp", "--", "./subject", "leak");
    CHECK(1, "--suppressions", "made.supp", "--", "./subject", "cycle");
}

Test(check_suppressions, none_is_generated_for_what_only_looks_like_a_dangling_capture)
{
    tour_build(NULL);
    CHECK(0, "--fail-on", "warnings", "--write-suppressions", "made.supp",
          TOUR_PRELOAD("look-alikes"));
    expect_lacks(scratch_read("made.supp"), "dangling-capture");
}
