/* Advice is given where the counts support it, and nowhere else. */
#include "tests/analyzer/views_support.h"

static void build_habits(void)
{
    build_view_program("habits", NULL);
}

TestSuite(advice, .init = build_habits);

static json_t *advice_for(const char *habit, const char *count)
{
    PROFILE_AS("profile.json", "./habits", habit, count);
    return json_at(report_json(scratch_path("profile.json")), "advice");
}

static json_t *only_advice(const char *habit, const char *count, const char *kind)
{
    json_t *advice = advice_for(habit, count);
    cr_assert_eq(json_array_size(advice), 1, "%s: %zu pieces", habit, json_array_size(advice));
    expect_text(string_at(advice, "0.kind"), kind);
    expect_contains(string_at(advice, "0.location.function"), habit);
    return json_at(advice, "0");
}

static void expect_no_advice(const char *habit, const char *count)
{
    json_t *advice = advice_for(habit, count);
    cr_expect_eq(json_array_size(advice), 0, "%s: %s", habit, string_at(advice, "0.title"));
}

Test(advice, a_large_capture_is_named_with_its_bulk_and_the_saving)
{
    json_t *advice = only_advice("large", "300", "large-capture");
    expect_contains(string_at(advice, "title"), "'frame.pixels'");
    cr_expect_eq(integer_at(advice, "saved_bytes"), 300L * (4100 - 8));
    expect_no_advice("large", "3");
}

Test(advice, a_large_capture_is_seen_without_debug_information)
{
    build_view_program("habits", "-O0");
    expect_contains(string_at(only_advice("large", "300", "large-capture"), "action"), "-g");
}

Test(advice, copies_that_are_never_invoked)
{
    json_t *advice = only_advice("uninvoked", "300", "never-invoked");
    cr_expect_eq(integer_at(advice, "saved_copies"), 300);
    cr_expect_eq(integer_at(advice, "saved_bytes"), 300L * 36);
    expect_no_advice("half_invoked", "300");
}

Test(advice, a_live_block_may_yet_be_invoked)
{
    PROFILE_AS("profile.json", "./habits", "waiting", "300");
    expect_lacks(OUTPUT_OF("report", "-f", "json", "profile.json"), "never-invoked");
}

Test(advice, unguarded_blocks_are_not_called_uninvoked)
{
    PROFILE_AS("profile.json", "--no-guards", "./habits", "setter", "300");
    expect_lacks(OUTPUT_OF("report", "-f", "json", "profile.json"), "never-invoked");
}

Test(advice, a_copy_that_its_own_caller_releases_at_once)
{
    cr_expect_eq(integer_at(only_advice("at_once", "300", "short-lived"), "saved_copies"), 300);
    expect_no_advice("at_once", "20");
}

Test(advice, a_copy_that_outlives_its_scope_is_needed)
{
    expect_no_advice("setter", "300");
    expect_no_advice("queued", "300");
}

Test(advice, heavy_reference_traffic)
{
    json_t *advice = only_advice("retained", "20000", "reference-traffic");
    expect_contains(string_at(advice, "saving"), "40,000");
    expect_no_advice("retained", "500");
}

Test(advice, growth_until_the_end_but_not_growth_that_levels_off)
{
    only_advice("growing", "400", "unbounded-growth");
    expect_no_advice("levels_off", "1500");
}
