/* tests/analyzer/browser.h: one page in headless Chromium, driven over its debugging pipe.
 * The test fails if the page throws, logs an error or asks for anything but itself. */
#pragma once

/* `file` is in the scratch folder. The browser closes when the test ends. */
void browser_open(const char *file);

/* The value of a JavaScript expression as text, once earlier input has taken effect.
 * It may use $(SELECTOR), and $text(SELECTOR) for the text of all matches, joined by "|". */
const char *browser_eval(const char *expression);

/* Waits until the expression is true. */
void browser_await(const char *condition);

/* Real input events. A click lands `x` and `y` pixels inside the element's top left corner. */
void browser_click_at(const char *selector, int x, int y);
void browser_click(const char *selector);
void browser_press(const char *key);
void browser_type(const char *text);
