/* Waits, runs and backlogs. A time is compared only with the program's own clock, or with a sleep
 * that it cannot be shorter than. */
#include "tests/analyzer/queues_support.h"

#include <stdlib.h>

enum { SLOW_JOBS = 8, SLEEP_US = 10000 };
#define SLOW "slow", "10000"

static double number_at(const json_t *root, const char *path)
{
    return json_number_value(json_at(root, path));
}

Test(times, runs_lie_between_a_clock_inside_the_blocks_and_one_around_them)
{
    for (const char *const *flags = LIST("-O0 -g -pthread", "-O2 -g -pthread"); *flags; flags++) {
        char *rest;
        double inner_us = strtod(PROFILE_QUEUES(*flags, SLOW), &rest),
               outer_us = strtod(rest, NULL);
        json_t *report = REPORT_JSON("profile.json");
        double total = number_at(report, "totals.run_us");
        cr_expect(total >= inner_us - 2 && total <= outer_us + 2, "%f is not from %f to %f", total,
                  inner_us, outer_us);
        json_t *slow = item_at(report, "hot_spots", "slow");
        cr_expect_geq(number_at(slow, "run_us.p50"), SLEEP_US);
        cr_expect_geq(number_at(slow, "run_us.p99"), number_at(slow, "run_us.p50"));
        cr_expect_eq(integer_at(slow, "run_us.samples"), SLOW_JOBS);
        cr_expect(json_is_false(json_at(slow, "run_us.sampled")));
        cr_expect_geq(number_at(item_at(report, "hot_spots", "quick"), "wait_us.p50"),
                      number_at(slow, "run_us.total"));
    }
}

Test(times, one_slow_call_among_a_million_is_timed_and_counts_stay_exact)
{
    PROFILE_QUEUES(NULL, "rare", "10000");
    json_t *report = REPORT_JSON("profile.json"), *busy = item_at(report, "hot_spots", "busy");
    cr_expect_geq(number_at(item_at(report, "hot_spots", "rare"), "run_us.total"), SLEEP_US);
    cr_expect_eq(integer_at(busy, "invocations"), 999999);
    cr_expect_eq(integer_at(busy, "wait_us.samples"), 1, "only its first call ends a wait");
    cr_expect(json_is_true(json_at(busy, "run_us.sampled")));
    expect_contains(REPORT_TEXT("profile.json"), " samples)");
}

Test(times, a_global_block_has_a_run_and_no_wait)
{
    PROFILE_QUEUES(NULL, "global");
    json_t *spot = item_at(REPORT_JSON("profile.json"), "hot_spots", "global");
    cr_expect_geq(number_at(spot, "run_us.total"), 2000);
    cr_expect(json_is_null(json_at(spot, "wait_us")));
}

Test(times, rank_hot_spots)
{
    PROFILE_QUEUES(NULL, SLOW);
    json_t *by_run = REPORT_JSON("--sort", "run", "profile.json");
    json_t *by_wait = REPORT_JSON("--sort", "wait", "profile.json");
    for (size_t i = 0; i < 2; i++) {
        const char *total = i ? "wait_us.total" : "run_us.total";
        json_t *spots = json_at(i ? by_wait : by_run, "hot_spots");
        cr_expect_geq(number_at(json_array_get(spots, 0), total),
                      number_at(json_array_get(spots, 1), total));
    }
    expect_contains(REPORT_TEXT("--sort", "run", "profile.json"), "s running, 8 copies");
    expect_contains(REPORT_TEXT("--sort", "wait", "profile.json"), "s waiting, 30 copies");
}

Test(times, a_backlog_names_its_producer_and_what_ran_meanwhile)
{
    PROFILE_QUEUES(NULL, SLOW);
    json_t *report = REPORT_JSON("profile.json"), *advice = item_at(report, "advice", "quick");
    cr_expect_eq(json_array_size(json_at(report, "advice")), 1);
    expect_text(string_at(advice, "kind"), "backlog");
    expect_contains(string_at(advice, "title"), "30 blocks piled up");
    expect_contains(string_at(advice, "action"),
                    scratch_printf("ran the blocks from %s", queues_position("slow")));
    cr_expect_eq(integer_at(advice, "saved_bytes"), 30 * integer_at(advice, "literal.size"));
}

Test(times, are_exported)
{
    PROFILE_QUEUES(NULL, SLOW);
    json_t *slow = item_at(REPORT_JSON("profile.json"), "hot_spots", "slow");
    json_int_t total = integer_at(slow, "run_us.total");
    const char *csv = OUTPUT_OF("export", "-f", "csv", "profile.json");
    expect_contains(csv, ",run_p50_us,run_p99_us,run_total_us\r\n");
    expect_contains(csv, scratch_printf(",%lld\r\n", total));
    total = integer_at(REPORT_JSON("profile.json"), "totals.run_us");
    expect_contains(OUTPUT_OF("export", "-f", "folded", "--weight", "run", "profile.json"),
                    scratch_printf(";slow_then_quick;post %lld\n", total));
}

Test(times, diff_shows_a_block_that_only_became_slower)
{
    PROFILE_QUEUES(NULL, "slow", "0");
    PROFILE_AS("slower.json", "./queues", "slow", "100000");
    json_t *diff = parse_json(OUTPUT_OF("diff", "-f", "json", "profile.json", "slower.json"));
    json_t *spot = item_at(diff, "hot_spots", "slow");
    expect_text(string_at(spot, "change"), "grew");
    cr_expect_geq(integer_at(spot, "new.run"), SLOW_JOBS * 100000LL);
    cr_expect_eq(
        RUN(PATH_BLOCKPROF, "diff", "--threshold", "5", "profile.json", "slower.json").status, 0);
    cr_expect_eq(
        RUN(PATH_BLOCKPROF, "diff", "--fail-on", "run", "profile.json", "slower.json").status, 1);
}

Test(times, diff_has_no_verdict_on_a_time_that_a_run_lacks)
{
    PROFILE_QUEUES(NULL, "global");
    EXPECT_REFUSAL("no run was timed in the old run", "diff", "--fail-on", "run", "-o", "diff.txt",
                   TOUR_FIXTURE, "profile.json");
    EXPECT_REFUSAL("no run was timed in the new run", "diff", "--fail-on", "run", "-o", "diff.txt",
                   TOUR_FIXTURE, TOUR_FIXTURE);
}

Test(times, are_unknown_in_an_older_profile)
{
    json_t *spot = json_at(REPORT_JSON(STATE_FIXTURE), "hot_spots.0");
    cr_expect(json_is_null(json_at(spot, "wait_us")) && json_is_null(json_at(spot, "run_us")));
    cr_expect_eq(json_array_size(json_at(spot, "queued_from")), 0);
}
