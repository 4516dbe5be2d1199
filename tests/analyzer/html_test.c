/* The HTML report and diff, used in a real browser. */
#include "tests/analyzer/html_support.h"

enum { FLAME_ROW = 22, PHONE_WIDTH = 360 };

/* 600 copies of 40 bytes, 300 of 128, and 100 of 40 that leak. */
static void open_shop(void)
{
    build_view_program("shop", NULL);
    PROFILE_AS("profile.json", "./shop", "600", "300", "100");
    open_report();
}

static void record_demo(void)
{
    PROFILE_AS("profile.json",
               program_build((struct program){.source = "examples/photo-server.c"}));
}

Test(html, shows_totals_findings_advice_and_the_peak)
{
    record_demo();
    open_report();
    expect_contains(browser_eval("$text('.tile .value')"), "2|39,964|40.7 MiB|");
    expect_page("$text('#findings h3 .badge')", "retain-cycle|leak");
    expect_contains(browser_eval("$text('#findings pre')"), "reply = Block_copy(on_reply);");
    expect_contains(browser_eval("$text('#findings tr.unbalanced')"), "+40Block_copy");
    expect_contains(browser_eval("$text('.cycle .cell .object')"), "'upload'");
    expect_contains(browser_eval("$text('#advice h3')"), "request.headers");
    expect_contains(browser_eval("$text('#at-peak td')"), "in resize_photo");
    expect_page("$('.chart polyline').points.length > 1", "true");
}

Test(html, no_source_leaves_out_every_line)
{
    record_demo();
    expect_contains(OUTPUT_OF("report", "-f", "html", "profile.json"), "Block_copy(on_reply)");
    const char *page = OUTPUT_OF("report", "-f", "html", "--no-source", "profile.json");
    cr_expect_null(strstr(page, "Block_copy(on_reply)"));
}

Test(html, flame_graph_zooms_and_the_back_button_undoes_it)
{
    open_shop();
    expect_page(STATUS, "1,000 (100.0%)|all");
    browser_click_at("#flame", 10, 3 * FLAME_ROW + 5);
    browser_await("location.hash.includes('zoom')");
    browser_click("#flame-graph h2");
    await_status("600 (60.0%)|browse");
    browser_click(CHOICE("flame-measure", "bytes"));
    await_status("23.4 KiB (36.1%)|browse");
    browser_eval("history.back()");
    await_status("600 (60.0%)|browse");
    browser_eval("history.back()");
    await_status("1,000 (100.0%)|all");
    browser_click(CHOICE("flame-measure", "leaked"));
    await_status("3.9 KiB (100.0%)|all");
}

Test(html, flame_graph_inverts_and_searches_from_the_keyboard)
{
    open_shop();
    browser_press("/");
    browser_type("ORDER");
    expect_page("$text('#flame-matches')", "30.0% match");
    browser_click("#flame-inverted");
    browser_await("location.hash === '#inverted'");
    browser_eval("$('#flame').focus()");
    for (const char *const *key = LIST("ArrowDown", "ArrowRight", "ArrowDown"); *key; key++)
        browser_press(*key);
    expect_page(STATUS, "300 (30.0%)|order");
    browser_press("Enter");
    browser_await("location.hash.startsWith('#inverted&zoom=')");
    browser_press("Escape");
    await_status("1,000 (100.0%)|all");
}

Test(html, hot_spots_sort_filter_and_open)
{
    open_shop();
    expect_page(COLUMN(2), "600|300|100");
    browser_click("#hot-spots th:nth-child(3) button");
    expect_page(COLUMN(3), "37.5 KiB|23.4 KiB|3.9 KiB");
    browser_click("#hot-spots th:nth-child(3) button");
    expect_page(COLUMN(2), "100|600|300");
    browser_press("f");
    browser_type("order");
    expect_page(COLUMN(2), "300");
    browser_eval("$('.opener').focus()");
    browser_press("Enter");
    expect_contains(browser_eval("$text('tr.details td td')"),
                    "basket.items (long[12])|struct basket|96 B");
    expect_contains(browser_eval("$text('tr.details .stack')"), "in repeat");
    browser_click(CHOICE("spot-grouping", "literal"));
    expect_contains(browser_eval(COLUMN(1)), "void (^)(void)");
}

Test(html, the_theme_changes_by_key)
{
    open_shop();
    const char *background = "getComputedStyle(document.body).backgroundColor";
    const char *before = browser_eval(background);
    browser_press("t");
    cr_expect_str_neq(browser_eval(background), before);
}

Test(html, names_and_arguments_stay_text)
{
    const char *argument = "</script><!--<script>hacked=1</script>";
    build_view_program("hostile_names", NULL);
    PROFILE_AS("profile.json", "--record-arguments", "./hostile_names", argument);
    open_report();
    browser_click(".opener");
    expect_contains(browser_eval("$text('#processes code')"), argument);
    expect_contains(browser_eval("$text('.stack')"), "<img src=x onerror=hacked=1> \\x1b[31m.c");
    expect_page("typeof hacked + document.images.length + document.scripts.length", "undefined02");
}

Test(html, thousands_of_stacks_are_all_counted_but_few_are_elements)
{
    build_view_program("branches", NULL);
    PROFILE_AS("profile.json", "./branches");
    open_report();
    expect_page(STATUS, "16,384 (100.0%)|all");
    browser_click(CHOICE("spot-grouping", "stack"));
    expect_page("$text('#spot-count')", "16,384 hot spots");
    expect_page("document.querySelectorAll('*').length < 2000", "true");
    browser_click("#hot-spots .more");
    expect_page("document.querySelectorAll('tr.opens').length", "50");
}

Test(html, a_diff_shows_both_runs_in_one_flame_graph)
{
    build_view_program("shop", NULL);
    PROFILE_AS("old.json", "./shop", "600", "0", "5");
    PROFILE_AS("new.json", "./shop", "0", "300", "0");
    OUTPUT_OF("diff", "-o", "diff.html", "old.json", "new.json");
    browser_open("diff.html");
    expect_page(STATUS, "605 → 300: -305 (-50.4%)|all");
    expect_page("$text('#hot-spots .badge')", "gone|appeared|gone");
    expect_page("$text('#findings h3 .badge')", "fixed|leak");
    browser_click_at("#flame", 10, 3 * FLAME_ROW + 5);
    await_status("600 → 0: -600 (-100.0%)|browse");
}

Test(html, a_diffs_rows_have_percentages_and_its_filter_finds_callers)
{
    build_view_program("shop", NULL);
    PROFILE_AS("old.json", "./shop", "600", "10", "0");
    PROFILE_AS("new.json", "./shop", "900", "0", "0");
    OUTPUT_OF("diff", "-o", "diff.html", "old.json", "new.json");
    browser_open("diff.html");
    const char *changes = "$text('#hot-spots td:nth-child(2) .toned')";
    browser_press("f");
    browser_type("repeat");
    expect_page(changes, "+300 (+50.0%)|-10 (-100.0%)");
    browser_type("ed");
    expect_page(changes, "");
}

Test(html, a_match_too_narrow_to_draw_is_marked_and_can_be_zoomed_to)
{
    build_view_program("shop", NULL);
    PROFILE_AS("profile.json", "./shop", "100000", "1", "0");
    open_report();
    const char *purple_pixels =
        "[new OffscreenCanvas($('canvas').width, $('canvas').height).getContext('2d')].map(pen =>"
        " (pen.drawImage($('canvas'), 0, 0), pen.getImageData(0, 0, pen.canvas.width, 200)))[0]"
        ".data.filter((red, at, all) => at % 4 === 0 && red > all[at + 1] + 30 &&"
        " all[at + 2] > all[at + 1] + 30).length > 0";
    expect_page(purple_pixels, "false");
    browser_press("/");
    browser_type("in order");
    expect_page(purple_pixels, "true");
    int width = (int)g_ascii_strtoll(browser_eval("$('#flame').clientWidth"), NULL, 10);
    browser_click_at("#flame", width - 3, 3 * FLAME_ROW + 5);
    browser_await("location.hash.includes('zoom')");
    await_status("1 (0.0%)|order");
}

Test(html, escape_leaves_a_search_box_and_keeps_its_text)
{
    open_shop();
    browser_press("/");
    browser_type("order");
    browser_press("Escape");
    expect_page("document.activeElement.id + ' ' + $('#flame-search').value", "flame order");
    browser_press("f");
    browser_press("Escape");
    expect_page("document.activeElement.id", "hot-spots");
}

Test(html, focus_never_hides_under_the_header)
{
    record_demo();
    open_report();
    browser_eval("scrollBy(0, $('#findings summary').getBoundingClientRect().top - 10)");
    browser_eval("$('#findings summary').focus()");
    expect_page("document.activeElement.getBoundingClientRect().top >="
                " $('header').getBoundingClientRect().bottom",
                "true");
}

Test(html, a_phone_shows_whole_numbers_and_readable_text)
{
    record_demo();
    open_report();
    browser_resize(PHONE_WIDTH);
    browser_click(".opener");
    expect_page("$all('.number, .value, .status strong').filter(node => node.scrollWidth > "
                "node.clientWidth + 1 &&"
                " node.clientWidth || node.getBoundingClientRect().right > innerWidth).length",
                "0");
    expect_page("document.documentElement.scrollWidth <= innerWidth", "true");
    expect_page("$all('.cycle .object').map(node => node.getBoundingClientRect().height >= 18)",
                "true,true");
}
