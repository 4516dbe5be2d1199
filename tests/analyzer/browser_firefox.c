/* Headless Firefox, driven by Marionette on a local port of its own choosing. */
#include "tests/analyzer/browser_driver.h"
#include "tests/support/support.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static struct {
    GPid pid;
    int socket;
    FILE *replies;
    json_int_t last_id;
} browser;

/* A message is its length, a colon, and JSON. */
static json_t *next_message(void)
{
    g_autofree char *length = NULL;
    cr_assert_gt(getdelim(&length, &(size_t){0}, ':', browser.replies), 0, "Firefox ended");
    size_t size = g_ascii_strtoull(length, NULL, 10);
    g_autofree char *text = g_malloc0(size + 1);
    cr_assert_eq(fread(text, 1, size, browser.replies), size, "Firefox ended");
    return parse_json(text);
}

/* Takes over `parameters`. */
static json_t *call(const char *command, json_t *parameters)
{
    json_auto_t *message =
        json_pack("[iIso]", 0, ++browser.last_id, command, parameters ? parameters : json_object());
    g_autofree char *text = json_dumps(message, JSON_COMPACT);
    dprintf(browser.socket, "%zu:%s", strlen(text), text);
    json_t *reply = next_message();
    cr_assert(json_is_null(json_at(reply, "2")), "%s: %s", text, string_at(reply, "2.message"));
    return json_at(reply, "3");
}

static void close_browser(G_GNUC_UNUSED void *unused)
{
    kill(browser.pid, SIGKILL);
    waitpid(browser.pid, NULL, 0);
}

static void end_with_the_test(G_GNUC_UNUSED void *unused)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void start_browser(void)
{
    const char *profile = scratch_mkdir("firefox");
    scratch_write("firefox/user.js", "user_pref('marionette.port', 0);\n"
                                     "user_pref('network.dns.disabled', true);\n");
    const char *const *argv =
        LIST("env", scratch_printf("HOME=%s", profile), "firefox-esr", "--headless", "--offline",
             "--marionette", "--no-remote", "--profile", profile);
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                        G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    cr_assert(g_spawn_async(NULL, (char **)argv, NULL, flags, end_with_the_test, NULL, &browser.pid,
                            NULL));
    scratch_own(&browser, close_browser);
}

static uint16_t await_port(void)
{
    for (;; g_usleep(BROWSER_POLL_US)) {
        g_autofree char *text = NULL;
        if (g_file_get_contents(scratch_path("firefox/MarionetteActivePort"), &text, NULL, NULL) &&
            text[0])
            return (uint16_t)g_ascii_strtoull(text, NULL, 10);
    }
}

/* Its window is never narrower than 500 pixels. */
static void resize(int width, int height)
{
    call("WebDriver:SetWindowRect", json_pack("{si si}", "width", width, "height", height));
}

static void open_page(const char *url)
{
    require_tool("firefox-esr");
    start_browser();
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(await_port()),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    browser.socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert_geq(browser.socket, 0);
    cr_assert_eq(connect(browser.socket, (struct sockaddr *)&address, sizeof address), 0);
    browser.replies = fdopen(browser.socket, "r");
    next_message();
    call("WebDriver:NewSession", NULL);
    resize(BROWSER_WIDTH, BROWSER_HEIGHT);
    call("WebDriver:Navigate", json_pack("{ss}", "url", url));
}

static void reload(void)
{
    call("WebDriver:Refresh", NULL);
}

static const char *eval(const char *promise)
{
    json_t *script = json_pack("{ss+ s[]}", "script", "return ", promise, "args");
    return string_at(call("WebDriver:ExecuteScript", script), "value");
}

static void perform(const char *device, json_t *actions)
{
    call("WebDriver:PerformActions",
         json_pack("{s[{ss ss so}]}", "actions", "type", device, "id", device, "actions", actions));
}

static void move_mouse(double x, double y)
{
    perform("pointer", json_pack("[{ss si si}]", "type", "pointerMove", "x", (int)x, "y", (int)y));
}

static void click(double x, double y)
{
    move_mouse(x, y);
    perform("pointer", json_pack("[{ss si} {ss si}]", "type", "pointerDown", "button", 0, "type",
                                 "pointerUp", "button", 0));
}

static void press(const char *key)
{
    static const char *const codes[][2] = {
        {"Enter", "\ue006"},   {"Escape", "\ue00c"},     {"ArrowLeft", "\ue012"},
        {"ArrowUp", "\ue013"}, {"ArrowRight", "\ue014"}, {"ArrowDown", "\ue015"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        key = strcmp(key, codes[i][0]) ? key : codes[i][1];
    perform("key", json_pack("[{ss ss} {ss ss}]", "type", "keyDown", "value", key, "type", "keyUp",
                             "value", key));
}

static void type(const char *text)
{
    for (; *text; text++)
        press((char[]){*text, 0});
}

const struct browser_driver firefox_driver = {open_page,  reload, resize, eval,
                                              move_mouse, click,  press,  type};
