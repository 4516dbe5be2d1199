#include "tests/differential/recipe.h"

#include "tests/support/support.h"

#define HOST SOURCE_ROOT "/tests/differential/programs/host.c"

static const char *const layout_names[LAYOUTS] = {
    [ONE_EXECUTABLE] = "one executable",
    [FOREIGN_PART_IN_LIBRARY] = "the foreign part in a library",
    [BOTH_PARTS_IN_LIBRARY] = "both parts in a library",
    [PLUGIN] = "a plugin",
    [DEEP_BOUND_PLUGIN] = "a deep-bound plugin",
};

static const struct {
    const char *name;
    enum blocks_runtime shared;
} runtimes[RUNTIMES] = {
    [DEBIAN_SHARED] = {"Debian's runtime", RUNTIME_DEBIAN},
    [SWIFT_SHARED] = {"Swift's runtime", RUNTIME_SWIFT},
    [DEBIAN_LINKED_IN] = {"Debian's runtime linked in", RUNTIME_NONE},
    [OURS_LINKED_IN] = {"our runtime linked in", RUNTIME_NONE},
};

static bool blocks_are_in_library(const struct recipe *recipe)
{
    return recipe->layout == BOTH_PARTS_IN_LIBRARY || recipe_is_plugin(recipe);
}

struct recipe recipe_choose(unsigned seed, GRand *dice)
{
    struct recipe recipe = {.layout = seed % LAYOUTS, .runtime = seed % RUNTIMES};
    recipe.is_cpp = one_in(dice, 2);
    /* Debian's archive is not position-independent. */
    recipe.is_pie = !one_in(dice, 4) && recipe.runtime != DEBIAN_LINKED_IN;
    recipe.foreign_by_gcc = !one_in(dice, 4);
    const char *level = one_of(dice, LIST("-O0", "-O1", "-O2", "-O2", "-O3", "-Os", "-Oz"));
    const char *debug = one_of(dice, LIST("-g", "-g", "-g0"));
    const char *code = one_of(dice, LIST("", "", "-fcf-protection", "-fno-omit-frame-pointer",
                                         "-fstack-protector-all", "-fno-plt", "-fno-inline"));
    /* gold, which Swift's toolchain uses, puts constants in one segment with the code. */
    const char *linker = one_of(dice, LIST("bfd", "bfd", "gold"));
    recipe.blocks_flags = scratch_printf("%s %s %s -fuse-ld=%s", level, debug, code, linker);
    /* From -O2 on, gcc keeps values in any register that it knows a callee to leave alone. */
    recipe.foreign_flags = one_of(dice, LIST("-O2", "-O2", "-O2", "-O3", "-Os", "-O0"));
    /* Both parts must agree on how the widest vectors are passed. */
    recipe.common_flags = one_of(dice, LIST("", "-march=native"));
    recipe.library_flags = one_of(dice, LIST("", "-Wl,-Bsymbolic", "-Wl,--exclude-libs,ALL"));
    return recipe;
}

const char *recipe_describe(const struct recipe *recipe)
{
    return scratch_printf(
        "%s, %s %s, %s, %s; clang %s; %s %s %s", recipe->is_cpp ? "C++" : "C",
        layout_names[recipe->layout], blocks_are_in_library(recipe) ? recipe->library_flags : "",
        runtimes[recipe->runtime].name, recipe->is_pie ? "PIE" : "not PIE", recipe->blocks_flags,
        recipe->foreign_by_gcc ? "gcc" : "clang", recipe->foreign_flags, recipe->common_flags);
}

static const char *executable_flags(const struct recipe *recipe)
{
    return recipe->is_pie ? "-fpie -pie" : "-fno-pie -no-pie";
}

static void run_foreign_compiler(const struct recipe *recipe, const char *arguments)
{
    const char *compiler = recipe->foreign_by_gcc ? "gcc" : blocks_compiler();
    RUN_OK("sh", "-c",
           scratch_printf("%s -w -g -pthread -iquote '%s' %s %s %s", compiler, SOURCE_ROOT,
                          recipe->foreign_flags, recipe->common_flags, arguments));
}

/* Returns what to link the other part with. */
static const char *build_foreign_part(const struct recipe *recipe, const char *source)
{
    if (recipe->layout == FOREIGN_PART_IN_LIBRARY) {
        run_foreign_compiler(recipe, scratch_printf("-fPIC -shared '%s' -o foreign.so", source));
        return "./foreign.so";
    }
    const char *placing = blocks_are_in_library(recipe) ? "-fPIC" : executable_flags(recipe);
    run_foreign_compiler(recipe, scratch_printf("%s -c '%s' -o foreign.o", placing, source));
    return "foreign.o";
}

static const char *link_blocks_part(const struct recipe *recipe, const char *source,
                                    const char *flags, const char *name)
{
    return program_build((struct program){
        .source = source,
        .flags =
            scratch_printf("-w %s %s %s %s", recipe->blocks_flags, recipe->common_flags, flags,
                           recipe->runtime == OURS_LINKED_IN ? "'" PATH_RUNTIME_ARCHIVE "'" : ""),
        .runtime = runtimes[recipe->runtime].shared,
        .name = name,
    });
}

/* Debian's archive can go only into the executable, where any library then finds it. */
static const char *executable_runtime(const struct recipe *recipe)
{
    return recipe->runtime == DEBIAN_LINKED_IN
               ? "-rdynamic -Wl,--whole-archive,-l:libBlocksRuntime.a,--no-whole-archive"
               : "";
}

static const char *host_flags(const struct recipe *recipe)
{
    if (!recipe_is_plugin(recipe))
        return "./blocks.so";
    /* libdispatch's threads outlive the plugin, so its code has to stay. */
    return scratch_printf("-DPLUGIN='\"./blocks.so\"' -DPLUGIN_MODE='%s|%s'",
                          recipe->layout == DEEP_BOUND_PLUGIN ? "RTLD_DEEPBIND" : "0",
                          recipe->runtime == SWIFT_SHARED ? "RTLD_NODELETE" : "0");
}

const char *recipe_build(const struct recipe *recipe, struct sources sources)
{
    scratch_write("generated.h", sources.header);
    const char *blocks = scratch_write(recipe->is_cpp ? "blocks.cpp" : "blocks.c", sources.blocks);
    const char *foreign = build_foreign_part(
        recipe, scratch_write(recipe->is_cpp ? "foreign.cpp" : "foreign.c", sources.foreign));
    const char *placing = executable_flags(recipe);
    if (!blocks_are_in_library(recipe)) {
        const char *flags = scratch_printf("%s %s -x c '%s' -x none %s", placing, foreign, HOST,
                                           executable_runtime(recipe));
        return link_blocks_part(recipe, blocks, flags, "program");
    }
    const char *flags = scratch_printf("-fPIC -shared %s %s", recipe->library_flags, foreign);
    link_blocks_part(recipe, blocks, flags, "blocks.so");
    run_foreign_compiler(recipe,
                         scratch_printf("%s -D_GNU_SOURCE '%s' %s %s -o program", placing, HOST,
                                        host_flags(recipe), executable_runtime(recipe)));
    return scratch_path("program");
}
