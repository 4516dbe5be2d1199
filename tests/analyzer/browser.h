/* tests/analyzer/browser.h: one page in headless Chromium, or with TEST_BROWSER=firefox in Firefox.
 * In Chromium, the test fails if the page throws, logs an error or asks for anything but itself. */
#pragma once

/* `file` is in the scratch folder. The browser closes when the test ends. */
void browser_open(const char *file);
void browser_reload(void);
void browser_resize(int width);

/* The value of a JavaScript expression as text, once earlier input has taken effect.
 * It may use $(SELECTOR), $all(SELECTOR), and $text(SELECTOR) for all their text, joined by "|". */
const char *browser_eval(const char *expression);

/* Waits until the expression is true. */
void browser_await(const char *condition);

/* Real input events. A click lands `x` and `y` pixels inside the element's top left corner. */
void browser_click_at(const char *selector, int x, int y);
void browser_click(const char *selector);
void browser_hover(const char *selector);
void browser_press(const char *key);
void browser_type(const char *text);
