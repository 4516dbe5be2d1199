/* What version 0.1.0 wrote must read the same for ever. Never make these fixtures again.
 *   suite.json     `run` on tour.c and six of tests/cases/bugs: C++, libdispatch, a fork, threads,
 *                  a crash, no debug information, and a name that is not UTF-8
 *   stripped.json  `run` on a stripped tour.c
 *   unsymbolized/  profiles and state files from a bare LD_PRELOAD, one of a killed process
 * The other files are what 0.1.0 made of these, and of programs/split_guess.c. */
#include "analyzer/profile/load.h"
#include "analyzer/profile/save.h"
#include "tests/analyzer/check_support.h"
#include "tests/analyzer/tour.h"

#define FIXTURES SOURCE_ROOT "/tests/analyzer/fixtures/0.1.0/"
#define EVERYTHING "--allow-killed", "--fail-on", "errors,warnings,reachable"

/* The format may gain members, but must keep every value. */
static void expect_kept(json_t *old, json_t *new, const char *path)
{
    const char *name;
    size_t index;
    json_t *value;
    if (json_is_object(old)) {
        json_object_foreach(old, name, value)
            expect_kept(value, json_object_get(new, name), scratch_printf("%s.%s", path, name));
    } else if (json_is_array(old) && json_array_size(old) == json_array_size(new)) {
        json_array_foreach(old, index, value)
            expect_kept(value, json_array_get(new, index), scratch_printf("%s.%zu", path, index));
    } else if (!json_equal(old, new)) {
        cr_expect_fail("%s changed", path);
    }
}

/* No symbols are looked up, so the machine's libraries play no part. */
static void expect_saved_as(const char *input, const char *expected)
{
    g_autoptr(bp_profile) profile = bp_profile_new();
    struct bp_error err = {0};
    cr_assert(bp_profile_load(profile, (char **)&input, 1, &err) &&
                  bp_profile_save(profile, scratch_path("saved.json"), &err),
              "%s", err.cause);
    expect_kept(parse_json(scratch_read(expected)), parse_json(scratch_read("saved.json")), "");
}

Test(released, profiles_keep_every_value)
{
    expect_saved_as(FIXTURES "suite.json", FIXTURES "suite.json");
    expect_saved_as(FIXTURES "stripped.json", FIXTURES "stripped.json");
}

Test(released, state_files_and_raw_profiles_merge_to_the_same_values)
{
    expect_saved_as(FIXTURES "unsymbolized", FIXTURES "unsymbolized.expected");
}

static void expect_findings(const char *profile, const char *expected)
{
    require_tool("jq");
    static const char list[] =
        "[.findings[], .reachable[] | \"\\(.identity) \\(.kind) \\(.count)\"]"
        " | sort[]";
    const char *report = scratch_write("report.json", REPORT_TEXT("-fjson", profile));
    const char *found = RUN_OK("jq", "-r", list, report).out;
    cr_expect_str_eq(found, scratch_read(expected), "%s now gives:\n%s", profile, found);
}

Test(released, findings_keep_their_counts_and_identities)
{
    expect_findings(FIXTURES "suite.json", FIXTURES "suite.findings");
    expect_findings(FIXTURES "stripped.json", FIXTURES "stripped.findings");
}

Test(released, baselines_excuse_what_they_did)
{
    const char *suite = FIXTURES "suite.json", *stripped = FIXTURES "stripped.json";
    const char *of_suite = FIXTURES "suite.baseline", *of_stripped = FIXTURES "stripped.baseline";
    expect_contains(CHECK(0, EVERYTHING, "--baseline", of_suite, suite), "16 findings in the");
    expect_contains(CHECK(0, EVERYTHING, "--baseline", of_stripped, stripped), "7 findings in the");
    CHECK(1, EVERYTHING, "--baseline", of_stripped, suite);
    tour_build("-O0 -g");
    CHECK(0, EVERYTHING, "--baseline", of_suite, "--", "./tour", ALL_STOPS);
}

/* 0.1.0 blamed one line for both of this program's blocks. Now each gets a guess of its own. */
Test(released, a_baseline_follows_a_leak_that_split_and_excuses_no_new_one)
{
    const char *source = "tests/analyzer/programs/split_guess.c";
    const char *released = FIXTURES "split_guess.baseline";
    const char *program = program_build((struct program){source, .flags = "-O0 -g"});
    expect_contains(CHECK(0, "--baseline", released, "--", program), "2 findings in the baseline");
    expect_contains(CHECK(1, "--baseline", released, "--", program, "spy"), "1 new finding");
    const char *of_today = with_replaced(scratch_read(released), "\"module\"",
                                         "\"block_captures\": \"round\", \"module\"");
    CHECK(1, "--baseline", scratch_write("today.json", of_today), "--", program);
}

Test(released, suppressions_silence_what_they_did)
{
    const char *suite = FIXTURES "suite.json", *stripped = FIXTURES "stripped.json";
    const char *of_suite = FIXTURES "suite.supp", *of_stripped = FIXTURES "stripped.supp";
    CHECK(0, EVERYTHING, "--suppressions", of_suite, suite);
    CHECK(0, EVERYTHING, "--suppressions", of_stripped, stripped);
    CHECK(1, EVERYTHING, "--suppressions", of_stripped, suite);
    tour_build(NULL);
    CHECK(0, EVERYTHING, "--suppressions", of_suite, "--", "./tour", ALL_STOPS);
}
