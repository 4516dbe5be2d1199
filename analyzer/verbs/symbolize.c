/* blockprof symbolize: makes profiles into one that reads the same on any machine. */
#include "analyzer/symbols/symbolize.h"
#include "analyzer/base/output.h"
#include "analyzer/profile/save.h"
#include "analyzer/verbs/verbs.h"
#include "analyzer/views/text_findings.h"

static bool symbolize(const struct bp_arguments *arguments, const char *output,
                      const struct bp_symbol_options *symbols, struct bp_error *err)
{
    if (!bp_output_check(output, err))
        return false;
    g_autoptr(bp_profile) profile =
        bp_open_profiles(arguments->operands, arguments->operand_count, symbols, err);
    if (!profile || !bp_profile_save(profile, output, err))
        return false;
    struct bp_notes notes = bp_find_notes(profile, BP_NONE);
    bp_put_notes(&(struct bp_pen){stderr, profile, .colour = bp_wants_colour(stderr)}, &notes);
    g_free(notes.items);
    return true;
}

int bp_verb_symbolize(int argc, char **argv, struct bp_error *err)
{
    const char *output = NULL;
    struct bp_symbol_options symbols = {.retry = true};
    const struct bp_option options[] = {
        {"output", 'o', "FILE", "write here rather than to stdout; it may be a PROFILE",
         .text = &output},
        BP_SYMBOL_OPTIONS(&symbols),
        {0},
    };
    const struct bp_usage usage = {
        .synopsis = "[OPTION...] PROFILE...",
        .description =
            "Merges profiles from a bare LD_PRELOAD into one that holds its own symbols, "
            "so that it\nreads the same without the binaries.\n",
        .examples =
            "blockprof symbolize -o server.json blockprof.server.4242.json\n"
            "blockprof symbolize -o all.json --sysroot image/ --debug-dir debug/ profiles/\n",
        .options = options,
    };
    struct bp_arguments arguments;
    bool done = bp_parse_options(&usage, argc, argv, &arguments, err) &&
                bp_require_operands(argv[0], &arguments, err) &&
                symbolize(&arguments, output, &symbols, err);
    bp_symbol_options_clear(&symbols);
    return done ? EXIT_SUCCESS : BP_EXIT_ERROR;
}
