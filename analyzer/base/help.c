#include "analyzer/base/help.h"

#include <stdio.h>

enum { HELP_COLUMN = 26 };

static void print_option(const struct bp_option *option)
{
    g_autofree char *choices = option->choices ? g_strjoinv("|", (char **)option->choices) : NULL;
    const char *argument = choices ? choices : option->argument;
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    width += printf("--%s%s%s", option->name, argument ? " " : "", argument ? argument : "");
    if (width + 2 > HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

void bp_print_help(const char *verb, const struct bp_usage *usage)
{
    g_auto(GStrv) forms = g_strsplit(usage->synopsis, "\n", -1);
    for (size_t i = 0; forms[i]; i++)
        printf("%s blockprof %s %s\n", i ? "      " : "Usage:", verb, forms[i]);
    printf("\n%s\nOptions:\n", usage->description);
    for (const struct bp_option *option = usage->options; option->name; option++)
        print_option(option);
    print_option(&(struct bp_option){"help", 'h', .help = "show this help"});
    printf("\nExamples:\n");
    g_auto(GStrv) examples = g_strsplit(usage->examples, "\n", -1);
    for (size_t i = 0; examples[i] && (examples[i][0] || examples[i + 1]); i++)
        printf("%s%s\n", examples[i][0] ? "  " : "", examples[i]);
}
