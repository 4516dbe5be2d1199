#include "tests/analyzer/check_support.h"

static const char original[] = "#include <Block.h>\n"
                               "#include <stdio.h>\n"
                               "void (^volatile slot)(void);\n"
                               "__attribute__((noinline)) void old_bug(int n) {\n"
                               "    /* before */\n"
                               "    slot = Block_copy(^{ printf(\"old %d\\n\", n); });\n"
                               "    slot = NULL;\n"
                               "}\n"
                               "int main(int argc, char **argv) {\n"
                               "    old_bug(argc);\n"
                               "    /* in main */\n"
                               "}\n";
static const char same_shape[] = "slot = Block_copy(^{ printf(\"new %d\\n\", n); }); slot = NULL;";
static const char other_shape[] = "slot = Block_copy(^{ puts(argv[argc - 1]); }); slot = NULL;";

/* Each call builds in a checkout of its own. */
static const char *checkout(const char *text, const char *flags)
{
    static int count;
    const char *source = scratch_write(scratch_printf("checkout%d/app.c", ++count), text);
    return program_build(
        (struct program){source, flags, .name = scratch_printf("checkout%d/app", count)});
}

static const char *with_code_above(void)
{
    return with_replaced(original, "void (^volatile",
                         "\n\nint unrelated(int n) { return printf(\"%d\", n); }\nvoid (^volatile");
}

static void accept_original(const char *flags)
{
    CHECK(0, "--write-baseline", "known.json", "--", checkout(original, flags));
}

#define COMPARE(status, text, flags)                                                               \
    CHECK(status, "--baseline", "known.json", "--", checkout(text, flags))

Test(check_baseline, survives_another_checkout_and_moved_lines)
{
    accept_original("-O2 -g");
    expect_contains(COMPARE(0, with_code_above(), "-O2 -g"), "1 finding in the baseline");
    CHECK(0, "--write-baseline", "again.json", "--", checkout(with_code_above(), "-O2 -g"));
    cr_expect_str_eq(scratch_read("again.json"), scratch_read("known.json"));
}

Test(check_baseline, survives_other_flags_reformatting_and_a_renamed_function)
{
    accept_original("-O2 -g");
    COMPARE(0, with_code_above(), "-O0 -g");
    COMPARE(0, with_code_above(), "-O2");
    COMPARE(0, with_code_above(), "-Os -s");
    COMPARE(0, with_replaced(original, "n); });", "n);}); // known"), "-O2 -g");
    COMPARE(0, with_replaced(original, "old_bug", "legacy"), "-O2 -g");
}

Test(check_baseline, a_second_leak_in_the_same_function_is_the_new_one)
{
    accept_original("-O0 -g");
    const char *printed = COMPARE(1, with_replaced(original, "/* before */", same_shape), "-O0 -g");
    expect_contains(printed, "app.c:5");
    expect_lacks(printed, "app.c:6");
}

Test(check_baseline, a_fixed_leak_does_not_excuse_another)
{
    accept_original("-O0 -g");
    const char *fixed = with_replaced(original, "    slot = NULL;", "    Block_release(slot);");
    expect_contains(COMPARE(0, fixed, "-O0 -g"), "1 finding of the baseline did not occur");
    COMPARE(1, with_replaced(fixed, "/* before */", same_shape), "-O0 -g");
}

Test(check_baseline, a_new_literal_that_leaks_through_a_known_line_is_new)
{
    const char *shared = with_replaced(original, "    slot = Block_copy(", "    keep(");
    shared = with_replaced(
        shared, "__attribute__",
        "void keep(void (^block)(void)) { slot = Block_copy(block); }\n__attribute__");
    CHECK(0, "--write-baseline", "known.json", "--", checkout(shared, "-O0 -g"));
    COMPARE(0, with_replaced(shared, "old %d", "edited %d"), "-O0 -g");
    COMPARE(0, with_replaced(shared, "/* in main */", "old_bug(2);"), "-O0 -g");
    COMPARE(1, with_replaced(shared, "/* in main */", "keep(^{ puts(*argv); }); slot = NULL;"),
            "-O0 -g");
}

Test(check_baseline, works_on_stripped_programs)
{
    accept_original("-O2 -s");
    COMPARE(0, with_code_above(), "-O2 -s");
    COMPARE(1, with_replaced(original, "/* before */", same_shape), "-O2 -s");
    COMPARE(
        1,
        with_replaced(with_replaced(original, "old_bug(argc);", ""), "/* in main */", other_shape),
        "-O2 -s");
}

Test(check_baseline, reads_the_same_from_a_windows_checkout)
{
    accept_original("-O2 -g");
    const char *saved = with_replaced(scratch_read("known.json"), "\n", "\r\n");
    scratch_write("known.json", scratch_printf("\xef\xbb\xbf%s", saved));
    COMPARE(0, original, "-O2 -g");
}

Test(check_baseline, is_not_replaced_on_incomplete_evidence)
{
    scratch_write("known.json", "precious");
    expect_contains(CHECK(2, "--write-baseline", "known.json", "--", "true"), "was not written");
    cr_expect_str_eq(scratch_read("known.json"), "precious");
}

static const char *refusal_of(const char *text)
{
    return CHECK(2, "--baseline", scratch_write("bad.json", text), "--", "true");
}

#define HEADER "{\"format\": \"blockprof-baseline\", \"version\": "

Test(check_baseline, a_bad_file_is_refused_with_its_cause)
{
    expect_contains(refusal_of("{\n<<<<<<< HEAD\n"), "bad.json: invalid JSON at line 2");
    expect_contains(refusal_of("{\"format\": \"blockprof\"}"), "not a baseline");
    expect_contains(refusal_of(HEADER "2}"), "version 2");
    expect_contains(refusal_of(HEADER "1}"), "\"findings\"");
    expect_contains(refusal_of(HEADER "1, \"findings\": [{\"kind\": 4}]}"), "findings[0]");
}
