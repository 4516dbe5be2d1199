/* The libraries and headers as a replacement for Debian's and Swift's. */
#include "tests/runtime/scenario.h"

static const char *build_for(const char *file, const char *flags, enum blocks_runtime runtime)
{
    return program_build((struct program){
        .source = scratch_printf(PROGRAMS "%s", file), .flags = flags, .runtime = runtime});
}

/* The loader finds our library under the name that the program asks for. */
static struct outcome run_on_ours(const char *program)
{
    return command_succeed(
        (struct command){.argv = LIST(program), .env = LIST("LD_LIBRARY_PATH=" BUILD_ROOT "/lib")});
}

static void expect_same_trace_as(enum blocks_runtime peer)
{
    const char *program = build_for("trace.cpp", NULL, peer);
    const char *expected = RUN_OK(program).out;
    expect_contains(expected, "destroy 1000\n");
    cr_expect(strcmp(run_on_ours(program).out, expected) == 0, "the traces differ");

    program = build_for("semantics.c", NULL, peer);
    RUN_OK(program);
    run_on_ours(program);
}

Test(drop_in, behaves_as_debians_runtime)
{
    expect_same_trace_as(RUNTIME_DEBIAN);
}

Test(drop_in, behaves_as_swifts_runtime)
{
    expect_same_trace_as(RUNTIME_SWIFT);
}

Test(drop_in, libdispatch_runs_on_it)
{
    const char *program = build_for("dispatch.c", NULL, RUNTIME_SWIFT);
    expect_contains(run_on_ours(program).out, BUILD_ROOT "/lib/libBlocksRuntime.so");
}

Test(drop_in, heap_blocks_get_the_programs_own_copy_of_their_class)
{
    const char *source = scratch_write(
        "class.c",
        "#include <Block_private.h>\n"
        "int main(int argc, char **argv)\n"
        "{ return *(void **)_Block_copy(^{ return argc; }) != _NSConcreteMallocBlock; }");
    RUN_OK(program_build(
        (struct program){.source = source, .flags = "-fno-pie -no-pie", .runtime = RUNTIME_OURS}));
}

Test(drop_in, static_archive_works_in_a_static_program)
{
    RUN_OK(build_for("exceptions.cpp", "-O2 -static", RUNTIME_OURS));
}

Test(drop_in, headers_are_clean_c_and_cxx)
{
    const char *const *languages = LIST("c", "-std=c99", "c++", "-std=c++98", "c++", "-std=c++20");
    const char *source = scratch_write("use.c", "#include <Block_private.h>\n#include <Block.h>\n");
    for (; *languages; languages += 2)
        RUN_OK("clang", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-I",
               source_path("runtime/include"), "-x", languages[0], languages[1], source);
}

Test(drop_in, exports_the_abi_and_nothing_else)
{
    /* gold, which Swift's clang links with, adds these three to every library. */
    const char *list = "nm -Dgj --defined-only \"$0\" | grep -vxE '__bss_start|_edata|_end'";
    struct outcome symbols = command_succeed((struct command){
        .argv = LIST("sh", "-c", list, source_path(PATH_RUNTIME)), .env = LIST("LC_ALL=C")});
    cr_expect_str_eq(symbols.out,
                     "Block_size\n_Block_byref_dump\n_Block_copy\n_Block_copy_collectable\n"
                     "_Block_dump\n_Block_extended_layout\n_Block_has_signature\n"
                     "_Block_isDeallocating\n_Block_layout\n_Block_object_assign\n"
                     "_Block_object_dispose\n_Block_release\n_Block_signature\n_Block_tryRetain\n"
                     "_Block_use_RR2\n_Block_use_stret\n_NSConcreteAutoBlock\n"
                     "_NSConcreteFinalizingBlock\n_NSConcreteGlobalBlock\n_NSConcreteMallocBlock\n"
                     "_NSConcreteStackBlock\n_NSConcreteWeakBlockVariable\n");
}

Test(drop_in, needs_only_libc)
{
    const char *dynamic = RUN_OK("readelf", "-d", source_path(PATH_RUNTIME)).out;
    const char *needed = strstr(dynamic, "(NEEDED)");
    cr_assert_not_null(needed);
    expect_contains(needed, "[libc.so.6]");
    expect_lacks(needed + 1, "(NEEDED)");
}
