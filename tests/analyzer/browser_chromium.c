/* Headless Chromium, driven over its debugging pipe. */
#include "tests/analyzer/browser_driver.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COMMAND_FD = 3, REPLY_FD = 4 };

static struct {
    GPid pid;
    FILE *commands, *replies;
    const char *session, *url;
    json_int_t last_id;
    bool loaded;
} browser;

static void check_event(const json_t *event, const char *text)
{
    const char *method = string_at(event, "method");
    if (!strcmp(method, "Runtime.exceptionThrown") || !strcmp(method, "Log.entryAdded"))
        cr_expect_fail("the page complained: %s", text);
    if (!strcmp(method, "Network.requestWillBeSent")) {
        const char *url = string_at(event, "params.request.url");
        cr_expect(!g_strcmp0(url, browser.url) || !strcmp(url, "data:,"), "it asked for %s", url);
    }
    browser.loaded |= browser.url && !strcmp(method, "Page.loadEventFired");
}

static json_t *next_message(void)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    cr_assert_gt(getdelim(&text, &size, '\0', browser.replies), 0, "Chromium ended");
    json_t *message = parse_json(text);
    if (json_object_get(message, "method"))
        check_event(message, text);
    cr_assert_null(json_object_get(message, "error"), "%s", text);
    return message;
}

/* Takes over `parameters`. */
static json_t *call(const char *method, json_t *parameters)
{
    json_auto_t *command = json_pack("{sI ss so* ss*}", "id", ++browser.last_id, "method", method,
                                     "params", parameters, "sessionId", browser.session);
    json_dumpf(command, browser.commands, JSON_COMPACT);
    fputc('\0', browser.commands);
    fflush(browser.commands);
    for (;;) {
        json_t *message = next_message();
        if (json_integer_value(json_object_get(message, "id")) == browser.last_id)
            return json_object_get(message, "result");
    }
}

/* Chromium ends when its pipe closes. */
static void close_browser(G_GNUC_UNUSED void *unused)
{
    fclose(browser.commands);
    fclose(browser.replies);
    waitpid(browser.pid, NULL, 0);
}

/* Its sandbox cannot start as root or in most containers, and the page is our own. */
static void start_browser(void)
{
    int commands[2], replies[2];
    cr_assert(g_unix_open_pipe(commands, FD_CLOEXEC, NULL));
    cr_assert(g_unix_open_pipe(replies, FD_CLOEXEC, NULL));
    const char *const *argv =
        LIST("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
             "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
             "--remote-debugging-pipe",
             scratch_printf("--window-size=%d,%d", BROWSER_WIDTH, BROWSER_HEIGHT),
             scratch_printf("--user-data-dir=%s", scratch_mkdir("chromium")), "about:blank");
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                        G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    cr_assert(g_spawn_async_with_pipes_and_fds(
        NULL, argv, NULL, flags, NULL, NULL, -1, -1, -1, (int[]){commands[0], replies[1]},
        (int[]){COMMAND_FD, REPLY_FD}, 2, &browser.pid, NULL, NULL, NULL, NULL));
    close(commands[0]);
    close(replies[1]);
    browser.commands = fdopen(commands[1], "w");
    browser.replies = fdopen(replies[0], "r");
    scratch_own(&browser, close_browser);
}

static void load(const char *method, json_t *parameters)
{
    browser.loaded = false;
    call(method, parameters);
    while (!browser.loaded)
        next_message();
}

static void open_page(const char *url)
{
    require_tool("chromium");
    start_browser();
    json_t *target = call("Target.createTarget", json_pack("{ss}", "url", "about:blank"));
    json_t *attached =
        call("Target.attachToTarget",
             json_pack("{sO sb}", "targetId", json_at(target, "targetId"), "flatten", true));
    browser.session = string_at(attached, "sessionId");
    for (const char *const *domain = LIST("Page", "Runtime", "Log", "Network"); *domain; domain++)
        call(scratch_printf("%s.enable", *domain), NULL);
    browser.url = url;
    load("Page.navigate", json_pack("{ss}", "url", url));
}

static void reload(void)
{
    load("Page.reload", NULL);
}

static void resize(int width, int height)
{
    call("Emulation.setDeviceMetricsOverride",
         json_pack("{si si si sb}", "width", width, "height", height, "deviceScaleFactor", 1,
                   "mobile", false));
}

static const char *eval(const char *script)
{
    json_t *reply =
        call("Runtime.evaluate", json_pack("{ss sb}", "expression", script, "awaitPromise", true));
    cr_assert_null(json_object_get(reply, "exceptionDetails"), "%s: %s", script,
                   string_at(reply, "result.description"));
    return string_at(reply, "result.value");
}

static void send_mouse(const char *type, const char *button, double x, double y)
{
    call("Input.dispatchMouseEvent", json_pack("{ss sf sf ss si}", "type", type, "x", x, "y", y,
                                               "button", button, "clickCount", 1));
}

static void move_mouse(double x, double y)
{
    send_mouse("mouseMoved", "none", x, y);
}

static void click(double x, double y)
{
    send_mouse("mousePressed", "left", x, y);
    send_mouse("mouseReleased", "left", x, y);
}

static void press(const char *key)
{
    const char *text = !strcmp(key, "Enter") ? "\r" : key[1] ? NULL : key;
    call("Input.dispatchKeyEvent",
         json_pack("{ss ss ss*}", "type", "keyDown", "key", key, "text", text));
    call("Input.dispatchKeyEvent", json_pack("{ss ss}", "type", "keyUp", "key", key));
}

static void type(const char *text)
{
    call("Input.insertText", json_pack("{ss}", "text", text));
}

const struct browser_driver chromium_driver = {open_page,  reload, resize, eval,
                                               move_mouse, click,  press,  type};
