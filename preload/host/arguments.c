#include "preload/host/arguments.h"
#include "preload/base/hints.h"
#include <stdio.h>
#include <string.h>

/* Returns the end of the first word in `text` that suggests a secret, or NULL. */
static const char *after_secret_word(const char *text)
{
    static const char *const words[] = {"pass", "secret",     "token", "key",
                                        "auth", "credential", "cookie"};
    for (; *text; text++)
        for (size_t i = 0; i < BP_LENGTH(words); i++)
            if (strncasecmp(text, words[i], strlen(words[i])) == 0)
                return text + strlen(words[i]);
    return NULL;
}

/* The separator after a secret's name, as in --api-key=x, TOKEN=x or "Authorization: x". */
static const char *secret_separator(const char *text)
{
    static const char name_letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-\"";
    while ((text = after_secret_word(text))) {
        text += strspn(text, name_letters);
        if (*text == '=' || *text == ':')
            return text;
    }
    return NULL;
}

void bp_mask_secrets(const char *previous, const char *argument, char *masked, size_t size)
{
    const char *hidden = NULL, *rest = "";
    const char *scheme_end = strstr(argument, "://"), *separator = secret_separator(argument);
    const char *user_end = scheme_end ? strrchr(scheme_end, '@') : NULL;
    if (previous && *previous == '-' && *argument != '-' && !strchr(previous, '=') &&
        after_secret_word(previous)) {
        hidden = argument;
    } else if (user_end && (!separator || separator > scheme_end)) {
        hidden = scheme_end + strlen("://");
        rest = secret_separator(user_end) ? "" : user_end;
    } else if (separator) {
        hidden = separator + 1;
    }
    if (hidden)
        (void)snprintf(masked, size, "%.*s***%s", (int)(hidden - argument), argument, rest);
    else
        (void)snprintf(masked, size, "%s", argument);
}
