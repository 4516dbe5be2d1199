/* tests/analyzer/browser_driver.h: what browser.c needs of one browser. Each call waits for its
 * answer, and fails the test on an error. */
#pragma once

struct browser_driver {
    void (*open)(const char *url); /* once in a test */
    void (*reload)(void);
    void (*resize)(int width, int height);
    const char *(*eval)(const char *promise_of_text);
    void (*move_mouse)(double x, double y);
    void (*click)(double x, double y);
    void (*press)(const char *key); /* as KeyboardEvent.key names it */
    void (*type)(const char *text);
};

extern const struct browser_driver chromium_driver, firefox_driver;

enum { BROWSER_WIDTH = 1280, BROWSER_HEIGHT = 1000, BROWSER_POLL_US = 20000, BROWSER_POLLS = 1500 };
