/* The manual page and the bash completion agree with the program. */
#include "tests/install/installation.h"
#include "tests/support/support.h"

static const char *installed_manual(void)
{
    require_tool("man");
    install_in("usr");
    struct outcome man = command_succeed((struct command){
        .argv = LIST("man", "--warnings", "--local-file", "usr/share/man/man1/blockprof.1"),
        .env = LIST("LC_ALL=C", "MANWIDTH=200"),
    });
    cr_expect_str_empty(man.err, "%s", man.err);
    return man.out;
}

/* The first group of each match; there must be some. */
static const char *const *matches(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    cr_assert(g_regex_match(regex, text, 0, &match), "no %s in:\n%s", pattern, text);
    GPtrArray *found = g_ptr_array_new();
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(found, g_match_info_fetch(match, 1));
    g_ptr_array_add(found, NULL);
    return scratch_own(g_ptr_array_free(found, FALSE), (GDestroyNotify)g_strfreev);
}

Test(manual, has_every_verb_and_option)
{
    const char *manual = installed_manual(), *blockprof = PATH_BLOCKPROF;
    const char *const *verb = matches("^  ([a-z-]+)  ", RUN_OK(blockprof, "--help").out);
    for (; *verb; verb++) {
        expect_contains(manual, scratch_printf("\n   %s\n", *verb));
        const char *help = RUN_OK(blockprof, *verb, "--help").out;
        for (const char *const *option = matches(" (--[a-z-]+)", help); *option; option++)
            expect_contains(manual, *option);
    }
}

Test(manual, has_every_setting)
{
    const char *manual = installed_manual();
    const char *server = program_build((struct program){.source = "examples/photo-server.c"});
    struct command mistyped = {.argv = LIST(server), .env = LIST("BLOCKPROF_oops=1")};
    const char *complaint = run_preloaded(mistyped).outcome.err;
    for (const char *const *name = matches("(_[A-Z]+)\\b", complaint); *name; name++)
        expect_contains(manual, scratch_printf("BLOCKPROF%s\n", *name));
}

/* What bash offers for the last of `words`, each followed by a space. */
static const char *completions(const char *words)
{
    static const char script[] =
        "source \"$1\"; eval \"COMP_WORDS=(\\\"\\$2\\\" $3)\"\n"
        "COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
        "_blockprof \"$2\" \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"\n"
        "for reply in \"${COMPREPLY[@]}\"; do printf '%s ' \"$reply\"; done";
    return RUN_OK("bash", "-c", script, "bash", source_path("packaging/completion.bash"),
                  PATH_BLOCKPROF, words)
        .out;
}

Test(completion, offers_verbs_options_and_choices)
{
    cr_expect_str_eq(completions("rep"), "report ");
    cr_expect_str_eq(completions("report --for"), "--format ");
    cr_expect_str_eq(completions("report --format j"), "json ");
    cr_expect_str_eq(completions("report --format = j"), "json ");
    expect_contains(completions("check --"), "--suppressions ");
}

Test(completion, leaves_files_and_the_commands_own_options_to_bash)
{
    cr_expect_str_empty(completions("report prof"));
    cr_expect_str_empty(completions("run -- ls --"));
    expect_contains(completions("run -- bas"), "bash ");
}
