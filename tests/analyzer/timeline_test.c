/* What was alive over time, in the JSON and text reports. */
#include "tests/analyzer/views_support.h"

enum { PAUSE_US = 300000, BUSY_THREAD_SLACK = 32 };

static void build_bursts(void)
{
    build_view_program("bursts", NULL);
}

TestSuite(timeline, .init = build_bursts);

/* The levels that held for most of a pause, in order. */
static const json_t *lasting_levels(const char *blocks)
{
    PROFILE_AS("profile.json", "./bursts", "0", blocks);
    const json_t *timeline = json_at(REPORT_JSON("profile.json"), "processes.0.timeline");
    json_t *levels = parse_json("[]");
    for (size_t i = 1; i < json_array_size(timeline); i++) {
        const json_t *from = json_array_get(timeline, i - 1), *to = json_array_get(timeline, i);
        if (integer_at(to, "0") - integer_at(from, "0") > PAUSE_US * 9 / 10)
            json_array_append(levels, json_at(from, "1"));
    }
    return levels;
}

Test(timeline, shows_nothing_alive_while_the_program_idles)
{
    cr_expect(json_equal(lasting_levels("1003"), parse_json("[1003, 0, 0]")));
}

Test(timeline, of_a_busy_thread_is_off_by_its_unshared_balance_at_most)
{
    const json_t *levels = lasting_levels("100300");
    cr_expect_geq(integer_at(levels, "0"), 100300 - BUSY_THREAD_SLACK);
    cr_expect_leq(integer_at(levels, "1"), BUSY_THREAD_SLACK);
    cr_expect_leq(integer_at(levels, "2"), BUSY_THREAD_SLACK);
}

Test(timeline, the_text_chart_falls_after_each_burst)
{
    PROFILE_AS("profile.json", "./bursts", "0", "1003");
    const char *text = REPORT_TEXT("profile.json");
    cr_expect(g_regex_match_simple("█+▁+[▂▃▄▅]+▁+ ", text, 0, 0), "%s", text);
}

Test(timeline, the_text_gives_a_later_process_the_time_of_the_run)
{
    PROFILE_AS("profile.json", "sh", "-c", "./bursts 0 10; sleep 0.1; ./bursts 0 1000");
    const char *text = REPORT_TEXT("profile.json");
    cr_expect(g_regex_match_simple("peaked at .* after [\\d.]+ s\\s+[\\d.]+ s [▁-█]", text, 0, 0),
              "%s", text);
}
