/* Stacks that cross queues, and the line that a copy is charged to. */
#include "tests/analyzer/queues_support.h"

Test(trails, lead_from_a_finding_back_over_each_queue)
{
    for (const char *const *flags = LIST("-O0 -g -pthread", "-O2 -g -pthread"); *flags; flags++) {
        PROFILE_QUEUES(*flags, "hops");
        json_t *report = REPORT_JSON("profile.json");
        json_t *hops = json_at(only_finding(report, "leak"), "traces.0.queued_from");
        cr_assert_eq(json_array_size(hops), 2, "%s", *flags);
        cr_expect_eq(integer_at(hops, "0.1.line"), marked_line(QUEUES_SOURCE, "second"));
        cr_expect_eq(integer_at(hops, "0.2.line"), marked_line(QUEUES_SOURCE, "upload"));
        cr_expect_eq(integer_at(hops, "1.1.line"), marked_line(QUEUES_SOURCE, "first"));
        cr_expect(json_equal(hops, json_at(item_at(report, "hot_spots", "lost"), "queued_from")));
    }
    expect_contains(REPORT_TEXT("--library", "^post$", "profile.json"),
                    scratch_printf("queued from %s, in first_hop", queues_position("first")));
}

Test(trails, keep_apart_one_stack_that_was_queued_from_two_places)
{
    PROFILE_QUEUES(NULL, "two");
    const char *folded = OUTPUT_OF("export", "-f", "folded", "profile.json");
    for (size_t i = 0; i < 2; i++)
        cr_expect(g_regex_match_simple(
                      scratch_printf("main;%s;post;\\[queued].*;post;\\[queued].*;lose %zu$",
                                     i ? "from_either" : "first_hop", 2 + i),
                      folded, G_REGEX_MULTILINE, 0),
                  "%s", folded);
}

Test(trails, of_a_global_block_start_at_its_copy)
{
    PROFILE_QUEUES(NULL, "global");
    json_t *leak = only_finding(REPORT_JSON("profile.json"), "leak");
    cr_expect_eq(integer_at(leak, "traces.0.queued_from.0.1.line"),
                 marked_line(QUEUES_SOURCE, "global"));
}

Test(trails, stop_growing_when_blocks_post_one_another)
{
    PROFILE_QUEUES(NULL, "ping", "30");
    PROFILE_AS("long.json", "./queues", "ping", "3000");
    json_t *brief = parse_json(scratch_read("profile.json"));
    json_t *lengthy = parse_json(scratch_read("long.json"));
    cr_expect_eq(json_array_size(json_at(lengthy, "processes.0.sites")),
                 json_array_size(json_at(brief, "processes.0.sites")));
    json_t *spot = json_at(REPORT_JSON("long.json"), "hot_spots.0");
    cr_expect_gt(json_array_size(json_at(spot, "queued_from")), 0);
}

Test(trails, are_empty_for_a_block_that_its_maker_calls)
{
    PROFILE_QUEUES(NULL, "long");
    json_t *leak = only_finding(REPORT_JSON("profile.json"), "leak");
    cr_expect_eq(json_array_size(json_at(leak, "traces.0.queued_from")), 0);
}

Test(charge, goes_to_the_line_that_wrote_the_block)
{
    PROFILE_QUEUES(NULL, "slow", "0");
    json_t *report = REPORT_JSON("profile.json"), *quick = item_at(report, "hot_spots", "quick");
    cr_expect_eq(integer_at(report, "hot_spot_count"), 2);
    cr_expect_eq(integer_at(quick, "copies"), 30);
    cr_expect_eq(integer_at(quick, "wrapper.line"), marked_line(QUEUES_SOURCE, "wrapper"));
    expect_contains(
        REPORT_TEXT("profile.json"),
        scratch_printf("%s, in slow_then_quick, through post", queues_position("quick")));
}

Test(charge, passes_over_what_the_user_calls_a_library)
{
    PROFILE_QUEUES(NULL, "long");
    json_t *leak = only_finding(REPORT_JSON("--library", "^lose$", "profile.json"), "leak");
    cr_expect_eq(integer_at(leak, "location.line"), marked_line(QUEUES_SOURCE, "long"));
    cr_expect(
        json_equal(REPORT_JSON("--library", "", "profile.json"), REPORT_JSON("profile.json")));
}

Test(charge, gives_no_line_of_its_own_to_code_inside_a_macro)
{
    PROFILE_QUEUES(NULL, "long");
    expect_contains(REPORT_TEXT("profile.json"),
                    scratch_printf("from a line in the block at %s, in in_long_block\n",
                                   queues_position("long")));
    PROFILE_QUEUES(NULL, "hops");
    cr_expect_null(strstr(REPORT_TEXT("profile.json"), "in the block at"));
}
