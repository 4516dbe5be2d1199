#include "analyzer/live/screen.h"
#include "analyzer/base/output.h"

#include <glib.h>
#include <poll.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* The alternate screen, no cursor and no wrapping; and back. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"
#define HOME "\033[H"
#define ERASE_LINE "\033[2K"
#define ERASE_BELOW "\033[J"

enum { USUAL_HEIGHT = 24, USUAL_WIDTH = 80 };

static void enter(const struct bp_screen *screen)
{
    struct termios single_keys = screen->saved;
    single_keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    single_keys.c_cc[VMIN] = 1;
    single_keys.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSADRAIN, &single_keys);
    fputs(ENTER, stdout);
}

static void leave(const struct bp_screen *screen)
{
    fputs(LEAVE, stdout);
    fflush(stdout);
    tcsetattr(STDIN_FILENO, TCSADRAIN, &screen->saved);
}

bool bp_screen_open(struct bp_screen *screen)
{
    if (!bp_is_capable_terminal(stdout) || tcgetpgrp(STDIN_FILENO) != getpgrp() ||
        tcgetattr(STDIN_FILENO, &screen->saved) != 0)
        return false;
    static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(handled); i++)
        sigaddset(&signals, handled[i]);
    screen->signals = signalfd(-1, &signals, SFD_CLOEXEC);
    if (screen->signals < 0)
        return false;
    sigprocmask(SIG_BLOCK, &signals, &screen->saved_mask);
    enter(screen);
    return true;
}

void bp_screen_close(struct bp_screen *screen)
{
    leave(screen);
    close(screen->signals);
    sigprocmask(SIG_SETMASK, &screen->saved_mask, NULL);
}

struct winsize bp_screen_size(void)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    size.ws_row = size.ws_row ? size.ws_row : USUAL_HEIGHT;
    size.ws_col = size.ws_col ? size.ws_col : USUAL_WIDTH;
    return size;
}

void bp_screen_show(const char *text)
{
    g_autoptr(GString) frame = g_string_new(text);
    g_string_replace(frame, "\n", "\n" ERASE_LINE, 0);
    printf(HOME ERASE_LINE "%s" ERASE_BELOW, frame->str);
    fflush(stdout);
}

static int take_signal(const struct bp_screen *screen)
{
    struct signalfd_siginfo signal;
    if (read(screen->signals, &signal, sizeof signal) != sizeof signal)
        return BP_SCREEN_QUIT;
    if (signal.ssi_signo != SIGTSTP)
        return signal.ssi_signo == SIGWINCH ? BP_SCREEN_REDRAW : BP_SCREEN_QUIT;
    leave(screen);
    raise(SIGSTOP);
    enter(screen);
    return BP_SCREEN_REDRAW;
}

int bp_screen_wait(struct bp_screen *screen, int64_t deadline_us)
{
    struct pollfd sources[] = {{screen->signals, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    int64_t left_ms = (deadline_us - g_get_monotonic_time()) / 1000;
    if (poll(sources, G_N_ELEMENTS(sources), (int)MAX(left_ms, 0)) <= 0)
        return BP_SCREEN_TIMEOUT;
    if (sources[0].revents)
        return take_signal(screen);
    unsigned char key;
    return read(STDIN_FILENO, &key, 1) == 1 ? key : BP_SCREEN_QUIT;
}
