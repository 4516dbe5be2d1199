#include "tests/support/program.h"

#include "tests/support/command.h"
#include "tests/support/paths.h"

#include <criterion/criterion.h>
#include <sys/stat.h>
#include <utime.h>

void skip_without(const char *what)
{
    const char *ci = g_getenv("CI");
    cr_assert(!ci || !*ci, "%s is missing, and CI skips nothing", what);
    cr_skip_test("needs %s", what);
}

bool is_heavy_tool(const char *name)
{
    const char *list = g_getenv("HEAVY_TOOLS");
    g_auto(GStrv) heavy = g_strsplit(list ? list : "", " ", -1);
    return g_strv_contains((const char *const *)heavy, name);
}

void require_tool(const char *name)
{
    cr_assert(!g_getenv("FORBID_HEAVY_TOOLS") || !is_heavy_tool(name),
              "`make test` does not install %s: add this test to HEAVY_TESTS in tests/build.mk",
              name);
    g_autofree char *path = g_find_program_in_path(name);
    if (!path)
        skip_without(name);
}

void require_objc_tool(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    cr_assert(path || !g_getenv("NEEDS_OBJC"), "%s is missing", name);
    if (!path)
        cr_skip_test("needs %s; see .ci/debian-13, and LIBOBJC2_PREFIX in tests/cases/README.md",
                     name);
}

bool has_libdispatch(void)
{
    const char *prefix = g_getenv("LIBDISPATCH_PREFIX");
    return prefix && *prefix;
}

const char *libdispatch_prefix(void)
{
    if (!has_libdispatch())
        skip_without("libdispatch (set LIBDISPATCH_PREFIX, or install micromamba)");
    return g_getenv("LIBDISPATCH_PREFIX");
}

static void add_search_paths(GStrvBuilder *argv, const char *headers, const char *prefix)
{
    const char *libraries = scratch_printf("%s/lib", prefix);
    g_strv_builder_add_many(argv, "-I", headers, "-L", libraries, "-Xlinker", "-rpath", "-Xlinker",
                            libraries, NULL);
}

static void add_runtime(GStrvBuilder *argv, enum blocks_runtime runtime)
{
    if (runtime == RUNTIME_SWIFT) {
        const char *prefix = libdispatch_prefix();
        add_search_paths(argv, scratch_printf("%s/include", prefix), prefix);
        g_strv_builder_add(argv, "-ldispatch");
    }
    if (runtime == RUNTIME_OURS)
        add_search_paths(argv, SOURCE_ROOT "/runtime/include", BUILD_ROOT);
    if (runtime != RUNTIME_NONE)
        g_strv_builder_add(argv, "-lBlocksRuntime");
}

bool is_testing(const char *processor)
{
    return strcmp(processor, TESTED_PROCESSOR) == 0;
}

const char *blocks_compiler(void)
{
    const char *compiler = g_getenv("BLOCKS_CC");
    return compiler && *compiler ? compiler : "clang";
}

static void add_compiler(GStrvBuilder *argv, const struct program *program)
{
    g_strv_builder_add(argv, program->compiler ? program->compiler : blocks_compiler());
    if (g_str_has_suffix(program->source, ".cpp"))
        g_strv_builder_add(argv, "--driver-mode=g++");
}

static void add_flags(GStrvBuilder *argv, const char *flags)
{
    g_auto(GStrv) words = NULL;
    if (g_shell_parse_argv(flags, NULL, &words, NULL))
        g_strv_builder_addv(argv, (const char **)words);
    else
        cr_assert(!*flags, "cannot split the flags %s", flags);
}

static const char *stem(const char *path)
{
    char *name = scratch_own(g_path_get_basename(path), g_free);
    name[strcspn(name, ".")] = '\0';
    return name;
}

static void add_objc_runtime(GStrvBuilder *argv)
{
    const char *prefix = g_getenv("LIBOBJC2_PREFIX");
    if (prefix && *prefix) {
        add_search_paths(argv, scratch_printf("%s/include", prefix), prefix);
        add_flags(argv, "-fobjc-runtime=gnustep-2.0 -lobjc");
    } else {
        require_objc_tool("objfw-config");
        add_flags(argv, RUN_OK("objfw-config", "--objcflags", "--cppflags", "--libs").out);
    }
}

bool is_objc_source(const char *path)
{
    return g_str_has_suffix(path, ".m");
}

static void add_clang_command(GStrvBuilder *argv, const struct program *program)
{
    add_compiler(argv, program);
    g_strv_builder_add_many(argv, "-fblocks", "-pthread", "-iquote", SOURCE_ROOT,
                            source_path(program->source), NULL);
    add_flags(argv, program->flags ? program->flags : "-O2 -g");
    if (is_objc_source(program->source))
        add_objc_runtime(argv);
    else
        add_runtime(argv, program->runtime);
}

static void add_swift_command(GStrvBuilder *argv, const struct program *program)
{
    require_tool("swiftc");
    g_strv_builder_add_many(argv, "swiftc", "-module-name", "App", source_path(program->source),
                            NULL);
    add_flags(argv, program->flags ? program->flags : "-O -g");
}

bool is_swift_source(const char *path)
{
    return g_str_has_suffix(path, ".swift");
}

/* Without a build ID, two builds of one size are told apart by the second in which each was made.
 * Only a test edits and rebuilds faster than that. */
static void date_after(const char *path, time_t earlier)
{
    struct stat file;
    if (stat(path, &file) == 0 && file.st_mtime <= earlier)
        utime(path, &(struct utimbuf){earlier + 1, earlier + 1});
}

const char *program_build(struct program program)
{
    const char *output = scratch_path(program.name ? program.name : stem(program.source));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (is_swift_source(program.source))
        add_swift_command(builder, &program);
    else
        add_clang_command(builder, &program);
    g_strv_builder_add_many(builder, "-o", output, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    struct stat replaced;
    bool is_rebuild = stat(output, &replaced) == 0;
    command_succeed((struct command){.argv = (const char **)argv});
    if (is_rebuild)
        date_after(output, replaced.st_mtime);
    return output;
}
