/* The HTML report of several processes, or of none. */
#include "tests/analyzer/html_support.h"

static void open_script(const char *program, const char *script)
{
    build_view_program(program, NULL);
    PROFILE_AS("profile.json", "--record-arguments", "sh", "-c", script);
    open_report();
}

/* Chooses the process that has this argument. */
static void narrow_to(const char *argument)
{
    browser_eval(
        scratch_printf("($('#process').value = JSON.parse($('#data').text).processes.findIndex(p "
                       "=> p.argv.includes('%s')),"
                       " $('#process').dispatchEvent(new Event('change')))",
                       argument));
    browser_await(scratch_printf("$all('#processes code').length === 1 && $text('#processes "
                                 "code').split(' ').includes('%s')",
                                 argument));
}

Test(html, the_process_filter_applies_to_every_section)
{
    open_script("shop", "./shop 50 0 0; ./shop 0 20 3");
    expect_page(COLUMN(2), "50|20|3");
    expect_page("$text('#findings h3 .badge')", "leak");
    narrow_to("50");
    expect_page(COLUMN(2), "50");
    expect_page(STATUS, "50 (100.0%)|all");
    expect_page("$text('#findings p')", "No findings.");
    expect_page("$text('#processes code')", "./shop 50 0 0");
    expect_page("$all('.chart circle').length", "1");
}

Test(html, one_process_has_its_own_counts_notes_and_blocks)
{
    open_script("workers", "./workers 40; ./workers 3; ./workers 1 kill; true");
    expect_contains(browser_eval("$text('#findings h3')"), "43 blocks");
    expect_page("$text('.card .process').match(/workers \\(\\d+\\)/g).length", "2");
    expect_contains(browser_eval("$text('.notes')"), "killed");
    expect_contains(browser_eval(COLUMN(1)), "in many");
    narrow_to("3");
    expect_contains(browser_eval("$text('#findings h3')"), "leak3 blocks");
    expect_contains(browser_eval("$text('#findings tr.unbalanced')"), "+3Block_copy");
    expect_page("$text('.card .process') === 'In ' + $('#process').selectedOptions[0].text",
                "true");
    expect_page("$text('.notes')", "");
    expect_contains(browser_eval(COLUMN(1)), "in few");
    narrow_to("kill");
    expect_contains(browser_eval("$text('.notes')"), "killed");
}

Test(html, a_reload_keeps_the_measure_and_the_process)
{
    open_script("shop", "./shop 50 0 0; ./shop 0 20 3");
    narrow_to("20");
    browser_click(CHOICE("flame-measure", "leaked"));
    await_status("120 B (100.0%)|all");
    browser_reload();
    expect_page("$('[name=flame-measure]:checked').value", "leaked");
    expect_page(STATUS, "120 B (100.0%)|all");
    expect_page("$text('#processes code')", "./shop 0 20 3");
    expect_page("$('#process').selectedIndex > 0", "true");
}

static void expect_one_peak(void)
{
    browser_hover(".chart circle");
    expect_contains(browser_eval("$text('#timeline-legend')"),
                    "35.2 KiB, 1,000 blocks at its peak");
    const char *when = browser_eval("$text('#timeline-legend strong').replace('At', ', at')");
    expect_contains(browser_eval("$text('#at-peak th')"), when);
}

Test(html, the_timeline_is_drawn_in_steps_and_reads_the_peak_at_its_dot)
{
    open_script("bursts", "./bursts 0 10; ./bursts 50 1000");
    expect_page("[...$('.chart polyline').points].every((to, at, all) =>"
                " !at || to.x === all[at - 1].x || to.y === all[at - 1].y)",
                "true");
    expect_one_peak();
    const char *heading = browser_eval("$text('#at-peak th')");
    narrow_to("1000");
    expect_one_peak();
    expect_page("$text('#at-peak th')", heading);
}

Test(html, a_profile_with_no_process_does_not_look_clean)
{
    scratch_write("profile.json", "{\"format\": \"blockprof\", \"version\": 1, \"modules\": [],"
                                  "\"frames\": [], \"stacks\": [], \"literals\": [],"
                                  "\"processes\": []}");
    open_report();
    expect_page("$text('h2, .tile')", "Nothing was profiled");
    expect_contains(browser_eval("$text('.notes')"), "-fblocks");
    expect_text(string_at(REPORT_JSON("profile.json"), "notes.0.kind"), "no-process");
}
