/* blockprof preload-path: prints where libblockprof.so is. */
#include "analyzer/launch/preload_path.h"
#include "analyzer/base/options.h"
#include "analyzer/verbs/verbs.h"

#include <stdio.h>

int bp_verb_preload_path(int argc, char **argv, struct bp_error *err)
{
    const struct bp_usage usage = {
        .synopsis = "",
        .description = "Prints the path of " BP_PRELOAD_NAME ", for LD_PRELOAD.\n",
        .examples = "LD_PRELOAD=$(blockprof preload-path) ./server\n",
        .options = (const struct bp_option[]){{0}},
    };
    struct bp_arguments arguments;
    if (!bp_parse_options(&usage, argc, argv, &arguments, err))
        return BP_EXIT_ERROR;
    if (arguments.operand_count)
        return bp_usage_error(argv[0], "preload-path takes no arguments", err);
    g_autofree char *path = bp_find_preload(err);
    if (!path)
        return BP_EXIT_ERROR;
    puts(path);
    if (!bp_fits_ld_preload(path)) {
        bp_fail(err, "LD_PRELOAD cannot hold this path, which has a space, a colon or a $");
        bp_error_mend(err, "use 'blockprof run', or preload a symbolic link to it");
    }
    return EXIT_SUCCESS;
}
