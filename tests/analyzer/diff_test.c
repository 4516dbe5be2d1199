/* Two runs compared: matching across rebuilds, the formats, and the threshold. */
#include "tests/analyzer/check_support.h"
#include "tests/analyzer/views_support.h"

#define STATUS_OF(...) RUN((PATH_BLOCKPROF), "diff", __VA_ARGS__, "old.json", "new.json").status

static void build_shop(void)
{
    build_view_program("shop", NULL);
}

TestSuite(diff, .init = build_shop);

/* Another checkout, in which every line has moved, with one more edit. */
static void rebuild_shop(const char *flags, const char *part, const char *replacement)
{
    const char *source = scratch_printf(
        "int padding(int x)\n{\n    return x * 3;\n}\n%s",
        with_replaced(scratch_read(source_path(VIEW_PROGRAMS "shop.c")), part, replacement));
    program_build(
        (struct program){.source = scratch_write("branch/shop.c", source), .flags = flags});
}

static json_t *diff_json(void)
{
    return parse_json(OUTPUT_OF("diff", "--format", "json", "old.json", "new.json"));
}

static void expect_spot(json_t *diff, int row, const char *change, const char *function,
                        json_int_t old, json_int_t new)
{
    json_t *spot = json_at(diff, scratch_printf("hot_spots.%d", row));
    expect_text(string_at(spot, "change"), change);
    expect_contains(string_at(spot, "label"), function);
    cr_expect_eq(integer_at(spot, "old.copies"), old);
    cr_expect_eq(integer_at(spot, "new.copies"), new);
}

Test(diff, tells_what_grew_shrank_appeared_and_was_fixed)
{
    PROFILE_AS("old.json", "./shop", "1000", "100", "0");
    PROFILE_AS("new.json", "./shop", "600", "300", "5");
    json_t *diff = diff_json();
    expect_spot(diff, 0, "shrank", "browse", 1000, 600);
    expect_spot(diff, 1, "grew", "order", 100, 300);
    expect_spot(diff, 2, "appeared", "refund", 0, 5);
    expect_text(string_at(diff, "findings.0.change"), "appeared");
    const char *text = OUTPUT_OF("diff", "new.json", "old.json");
    expect_contains(text, "+195 (+21.5%)");
    expect_contains(text, "fixed     error[leak]");
    expect_contains(text, "gone");
}

Test(diff, a_rebuild_that_moves_lines_changes_nothing)
{
    PROFILE_AS("old.json", "./shop", "10", "20", "3");
    rebuild_shop("-O0 -g -fno-pie -no-pie", "static void order", "\n\n\nstatic void order");
    PROFILE_AS("new.json", "./shop", "10", "20", "3");
    json_t *diff = diff_json();
    cr_expect_eq(integer_at(diff, "changed_hot_spots"), 0);
    cr_expect_eq(integer_at(diff, "unchanged_hot_spots"), 3);
    expect_text(string_at(diff, "findings.0.change"), "unchanged");
    cr_expect_eq(STATUS_OF("--threshold", "0"), 0);
}

Test(diff, a_site_inserted_above_another_is_the_one_that_appeared)
{
    PROFILE_AS("old.json", "./shop", "10", "0", "0");
    rebuild_shop("-O0 -g", "task view =",
                 "long twice = 2 * page;\nBlock_release(Block_copy(^{ sink += twice * page; }));\n"
                 "task view =");
    PROFILE_AS("new.json", "./shop", "10", "0", "0");
    json_t *diff = diff_json();
    cr_expect_eq(integer_at(diff, "unchanged_hot_spots"), 1);
    expect_spot(diff, 0, "appeared", "browse", 0, 10);
    expect_contains(string_at(diff, "hot_spots.0.location.source"), "twice");
}

Test(diff, a_renamed_function_keeps_its_site)
{
    PROFILE_AS("old.json", "./shop", "10", "0", "0");
    rebuild_shop("-O0 -g", "browse", "look_around");
    PROFILE_AS("new.json", "./shop", "12", "0", "0");
    expect_spot(diff_json(), 0, "grew", "look_around", 10, 12);
}

Test(diff, a_larger_capture_shows_in_the_bytes)
{
    PROFILE_AS("old.json", "./shop", "0", "10", "0");
    rebuild_shop("-O0 -g", "items[12]", "items[112]");
    PROFILE_AS("new.json", "./shop", "0", "10", "0");
    json_t *diff = diff_json();
    expect_spot(diff, 0, "grew", "order", 10, 10);
    cr_expect_eq(integer_at(diff, "hot_spots.0.new.bytes"), 9280);
}

Test(diff, stripped_builds_are_matched)
{
    build_view_program("shop", "-O0 -s");
    PROFILE_AS("old.json", "./shop", "10", "20", "3");
    rebuild_shop("-O0 -s", "return 2;", "return 3;");
    PROFILE_AS("new.json", "./shop", "10", "25", "3");
    json_t *diff = diff_json();
    cr_expect_eq(integer_at(diff, "changed_hot_spots"), 1);
    expect_spot(diff, 0, "grew", "shop+0x", 20, 25);
    cr_expect_eq(STATUS_OF("--fail-on", "findings"), 0);
}

Test(diff, a_raw_profile_of_a_binary_since_rebuilt_gives_no_false_regression)
{
    const char *raw =
        run_preloaded((struct command){.argv = LIST("./shop", "10", "20", "3")}).profiles;
    RUN_OK("cp", scratch_list(raw)[0], "old.json");
    rebuild_shop("-O0 -g", "return 2;", "return 3;");
    PROFILE_AS("new.json", "./shop", "10", "20", "3");
    cr_expect_eq(integer_at(diff_json(), "changed_hot_spots"), 0);
    cr_expect_eq(STATUS_OF("--threshold", "0"), 0);
}

Test(diff, the_threshold_is_a_percentage_that_must_be_passed)
{
    PROFILE_AS("old.json", "./shop", "1000", "0", "0");
    PROFILE_AS("new.json", "./shop", "1050", "0", "0");
    cr_expect_eq(STATUS_OF("--format", "text"), 0);
    cr_expect_eq(STATUS_OF("--threshold", "5"), 0);
    cr_expect_eq(STATUS_OF("--threshold", "4.9%"), 1);
    cr_expect_eq(STATUS_OF("--fail-on", "peak,leaked"), 0);
    cr_expect_eq(STATUS_OF("--fail-on", "bytes"), 1);
    OUTPUT_OF("diff", "--threshold", "0", "new.json", "old.json");
}

Test(diff, a_new_error_is_a_regression_at_any_threshold)
{
    PROFILE_AS("old.json", "./shop", "1000", "0", "0");
    PROFILE_AS("new.json", "./shop", "10", "0", "1");
    cr_expect_eq(STATUS_OF("--threshold", "1000", "--fail-on", "findings"), 1);
    cr_expect_eq(STATUS_OF("--threshold", "1000", "--fail-on", "copies"), 0);
}

Test(diff, a_run_that_was_killed_fixes_nothing_and_does_not_pass)
{
    require_tool("jq");
    PROFILE_AS("old.json", "./shop", "10", "0", "3");
    const char *kill = ".processes[0] += {ending: \"unknown\", verdict: false, leaks: []}";
    scratch_write("new.json", RUN_OK("jq", kill, "old.json").out);
    expect_text(string_at(diff_json(), "findings.0.change"), "unchecked");
    EXPECT_REFUSAL("killed", "diff", "--threshold", "5", "-o", "diff.md", "old.json", "new.json");
}

Test(diff, names_stay_text_in_markdown)
{
    require_tool("cmark-gfm");
    build_view_program("hostile_names", NULL);
    PROFILE_AS("old.json", "./hostile_names");
    PROFILE_AS("new.json", "./hostile_names", "twice");
    OUTPUT_OF("diff", "-o", "diff.md", "old.json", "new.json");
    const char *html = RUN_OK("cmark-gfm", "--unsafe", "-e", "table", "diff.md").out;
    expect_contains(html, "<td align=\"right\">+10 (+100.0%)</td>");
    expect_contains(html, "<td><code>=cmd|'a';&quot;b&quot; `c` \\x5c| @d &lt;img src=x");
    expect_lacks(html, "<img");
    expect_lacks(OUTPUT_OF("diff", "old.json", "new.json"), "\033");
}

Test(diff, mistakes_are_named)
{
    PROFILE_AS("old.json", "./shop", "1", "0", "0");
    EXPECT_REFUSAL("two profiles", "diff", "old.json");
    EXPECT_REFUSAL("absent.json", "diff", "old.json", "absent.json");
    EXPECT_REFUSAL("percentage", "diff", "--threshold", "-5", "old.json", "old.json");
    EXPECT_REFUSAL("'speed'", "diff", "--fail-on", "copies,speed", "old.json", "old.json");
    EXPECT_REFUSAL("would replace", "diff", "-o", "old.json", "old.json", "old.json");
}
