/* Times and trails on the page. */
#include "tests/analyzer/browser.h"
#include "tests/analyzer/queues_support.h"

Test(html, ranks_by_time_and_shows_percentiles)
{
    PROFILE_QUEUES(NULL, "slow", "10000");
    OUTPUT_OF("report", "--sort", "wait", "-o", "report.html", "profile.json");
    browser_open("report.html");
    const char *first = browser_eval("$('#hot-spots tr.opens').textContent");
    expect_contains(first, queues_position("quick"));
    expect_contains(first, "smedian ");
    expect_contains(browser_eval("$text('#flame-status strong')"), "s (100.0%)");
    expect_contains(browser_eval("$text('#advice h3')"), "backlog");
}

Test(html, continues_stacks_across_queues)
{
    PROFILE_QUEUES(NULL, "hops");
    OUTPUT_OF("report", "-o", "report.html", "profile.json");
    browser_open("report.html");
    browser_click("#findings summary");
    browser_await("$text('#findings li.hop') === 'queued from|queued from'");
    browser_click("#spot-filter");
    browser_type("first_hop");
    browser_await("$text('#spot-count') === '3 of 3 hot spots'");
}
