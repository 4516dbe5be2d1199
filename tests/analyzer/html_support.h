/* tests/analyzer/html_support.h: what the tests of the page share. */
#pragma once
#include "tests/analyzer/browser.h"
#include "tests/analyzer/views_support.h"

#define expect_page(expression, expected) expect_text(browser_eval(expression), expected)
#define STATUS "$text('#flame-status strong, #flame-status code')"
#define await_status(expected) browser_await(STATUS " === '" expected "'")
#define CHOICE(name, value) "[name=" name "][value=" value "] + span"
#define COLUMN(number) "$text('#hot-spots tr.opens > td:nth-child(" #number ")')"

/* Opens the report on profile.json. */
static inline void open_report(void)
{
    OUTPUT_OF("report", "--format", "html", "-o", "report.html", "profile.json");
    browser_open("report.html");
}
