/* analyzer/live/screen.h: the terminal as a whole screen, with single keys as its input.
 * The terminal is put back as it was on closing, and for as long as the program is suspended. */
#pragma once
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <termios.h>

struct bp_screen {
    struct termios saved;
    sigset_t saved_mask;
    int signals; /* a signalfd */
};

enum { BP_SCREEN_TIMEOUT = -1, BP_SCREEN_REDRAW = -2, BP_SCREEN_QUIT = -3 };

/* False unless standard input and output are a capable terminal that we are in the foreground of.
 */
bool bp_screen_open(struct bp_screen *screen);
void bp_screen_close(struct bp_screen *screen);

struct winsize bp_screen_size(void);

/* Replaces what is shown with these lines, each cut at the right edge. */
void bp_screen_show(const char *text);

/* Returns a key, or one of the values above. `deadline_us` is on the monotonic clock. */
int bp_screen_wait(struct bp_screen *screen, int64_t deadline_us);
