#include "tests/analyzer/browser.h"

#include "tests/analyzer/browser_driver.h"
#include "tests/support/support.h"

#include <unistd.h>

enum { TEST_LIMIT_S = 180 };

static const struct browser_driver *driver;

void browser_open(const char *file)
{
    driver = g_strcmp0(g_getenv("TEST_BROWSER"), "firefox") ? &chromium_driver : &firefox_driver;
    alarm(TEST_LIMIT_S);
    driver->open(scratch_own(g_filename_to_uri(scratch_path(file), NULL, NULL), g_free));
    browser_await("$('section') !== null");
}

void browser_reload(void)
{
    browser_eval("window.isStale = true");
    driver->reload();
    browser_await("!window.isStale && $('section') !== null");
}

void browser_resize(int width)
{
    driver->resize(width, BROWSER_HEIGHT);
    browser_await(scratch_printf("innerWidth !== %d", BROWSER_WIDTH));
}

const char *browser_eval(const char *expression)
{
    return driver->eval(scratch_printf(
        "new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve))).then(() => {"
        "  const $ = selector => document.querySelector(selector);"
        "  const $all = selector => [...document.querySelectorAll(selector)];"
        "  const $text = selector => $all(selector).map(node => node.textContent).join('|');"
        "  return String(%s); })",
        expression));
}

void browser_await(const char *condition)
{
    for (int polls = 0; strcmp(browser_eval(condition), "true") != 0; polls++) {
        cr_assert_lt(polls, BROWSER_POLLS, "this never came true: %s", condition);
        g_usleep(BROWSER_POLL_US);
    }
}

static void use_mouse(void (*action)(double x, double y), const char *selector, int x, int y)
{
    json_t *box = parse_json(
        browser_eval(scratch_printf("($(`%1$s`).scrollIntoView({block: 'center'}),"
                                    " JSON.stringify($(`%1$s`).getBoundingClientRect()))",
                                    selector)));
    action(json_number_value(json_at(box, "x")) + x, json_number_value(json_at(box, "y")) + y);
}

void browser_hover(const char *selector)
{
    use_mouse(driver->move_mouse, selector, 1, 1);
}

void browser_click_at(const char *selector, int x, int y)
{
    use_mouse(driver->click, selector, x, y);
}

void browser_click(const char *selector)
{
    browser_click_at(selector, 4, 4);
}

void browser_press(const char *key)
{
    driver->press(key);
}

void browser_type(const char *text)
{
    driver->type(text);
}
