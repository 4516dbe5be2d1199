#include "analyzer/base/options.h"

#include "analyzer/base/array.h"
#include "analyzer/base/help.h"

#include <errno.h>
#include <getopt.h>

/* getopt_long() returns a letter, or this plus the option's index. */
enum { FIRST_LONG_CODE = 256 };

static bool parse_scaled(const char *word, int64_t base, int64_t *result)
{
    static const char prefixes[] = "KMG";
    if (!g_ascii_isdigit(*word))
        return false;
    char *suffix;
    errno = 0;
    int64_t value = g_ascii_strtoll(word, &suffix, 10);
    bool fits = errno == 0;
    const char *prefix = *suffix ? strchr(prefixes, g_ascii_toupper(*suffix)) : NULL;
    if (prefix) {
        for (const char *step = prefixes; step <= prefix; step++)
            fits &= !__builtin_mul_overflow(value, base, &value);
        suffix++;
    }
    bool is_unit = base == 1024 && (!strcmp(suffix, "B") || (prefix && !strcmp(suffix, "iB")));
    *result = value;
    return fits && (!*suffix || is_unit);
}

static bool parse_choice(const struct bp_option *option, const char *word, struct bp_error *err)
{
    for (int i = 0; option->choices[i]; i++) {
        if (strcmp(option->choices[i], word) == 0) {
            if (option->choice)
                *option->choice = i;
            return true;
        }
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)option->choices);
    bp_fail(err, "--%s cannot be '%s'", option->name, word);
    return bp_error_mend(err, "choose one of %s", choices);
}

static bool store(const struct bp_option *option, const char *word, struct bp_error *err)
{
    if (option->choices && !parse_choice(option, word, err))
        return false;
    if (option->number && !parse_scaled(word, 1000, option->number))
        return bp_fail(err, "--%s needs a whole number, such as 20 or 5k, not '%s'", option->name,
                       word);
    if (option->bytes && !parse_scaled(word, 1024, option->bytes))
        return bp_fail(err, "--%s needs a size, such as 512 or 4MiB, not '%s'", option->name, word);
    if (option->flag)
        *option->flag = true;
    if (option->text)
        *option->text = word;
    if (option->list)
        *BP_APPEND(option->list->items, option->list->count) = word;
    return true;
}

static struct option *describe_for_getopt(const struct bp_option *options, GString *letters)
{
    struct option *table = NULL;
    size_t count = 0;
    for (int i = 0; options[i].name; i++) {
        int has_argument = options[i].flag ? no_argument : required_argument;
        *BP_APPEND(table, count) =
            (struct option){options[i].name, has_argument, NULL, FIRST_LONG_CODE + i};
        if (options[i].letter)
            g_string_append_printf(letters, "%c%s", options[i].letter, has_argument ? ":" : "");
    }
    *BP_APPEND(table, count) = (struct option){"help", no_argument, NULL, 'h'};
    *BP_APPEND(table, count) = (struct option){0};
    return table;
}

static const struct bp_option *find_option(const struct bp_option *options, int code)
{
    for (int i = 0; code && options[i].name; i++) {
        if (options[i].letter == code || FIRST_LONG_CODE + i == code)
            return &options[i];
    }
    return NULL;
}

static bool reject(const struct bp_option *options, char **argv, struct bp_error *err)
{
    const struct bp_option *known = find_option(options, optopt);
    g_autofree char *cause =
        known ? g_strdup_printf("--%s %s value", known->name, known->flag ? "takes no" : "needs a")
        : optopt ? g_strdup_printf("%s has no option -%c", argv[0], optopt)
                 : g_strdup_printf("%s has no option %s", argv[0], argv[optind - 1]);
    bp_usage_error(argv[0], cause, err);
    return false;
}

static bool read_options(const struct bp_usage *usage, int argc, char **argv, struct bp_error *err)
{
    g_autoptr(GString) letters =
        g_string_new(usage->operands == BP_OPERANDS_COMMAND ? "+:h" : ":h");
    g_autofree struct option *table = describe_for_getopt(usage->options, letters);
    optind = 0; /* glibc's request for a fresh start */
    for (int code; (code = getopt_long(argc, argv, letters->str, table, NULL)) != -1;) {
        if (code == 'h') {
            bp_print_help(argv[0], usage);
            exit(EXIT_SUCCESS);
        }
        const struct bp_option *option = find_option(usage->options, code);
        if (!option)
            return reject(usage->options, argv, err);
        if (!store(option, optarg, err))
            return false;
    }
    return true;
}

bool bp_parse_options(const struct bp_usage *usage, int argc, char **argv,
                      struct bp_arguments *arguments, struct bp_error *err)
{
    int own = 1;
    while (own < argc &&
           (usage->operands != BP_OPERANDS_PLAIN_OR_COMMAND || strcmp(argv[own], "--") != 0))
        own++;
    if (!read_options(usage, own, argv, err))
        return false;
    if (usage->operands == BP_OPERANDS_COMMAND)
        *arguments = (struct bp_arguments){.command = optind < argc ? argv + optind : NULL};
    else
        *arguments = (struct bp_arguments){argv + optind, (size_t)(own - optind),
                                           own + 1 < argc ? argv + own + 1 : NULL};
    return true;
}

bool bp_require_operands(const char *verb, const struct bp_arguments *arguments,
                         struct bp_error *err)
{
    if (!arguments->operand_count)
        bp_usage_error(verb, "no profile is named", err);
    return arguments->operand_count > 0;
}

int bp_usage_error(const char *verb, const char *cause, struct bp_error *err)
{
    bp_fail(err, "%s", cause);
    bp_error_mend(err, "see 'blockprof %s --help'", verb);
    return BP_EXIT_ERROR;
}
