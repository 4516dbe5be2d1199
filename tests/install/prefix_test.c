/* `make install` and `make uninstall`. */
#include "tests/install/installation.h"
#include "tests/support/support.h"

#include <stdio.h>

static const char *files_under(const char *folder)
{
    return RUN_OK("find", folder, "!", "-type", "d", "-printf", "%P\n").out;
}

Test(prefix, uninstall_removes_what_install_staged_and_nothing_else)
{
    const char *destdir = scratch_printf("DESTDIR=%s", scratch_path("staging area"));
    scratch_write("staging area/opt/tools/bin/other", "");
    make_target("install", destdir, "PREFIX=/opt/tools");
    expect_contains(files_under("staging area"), "opt/tools/bin/blockprof\n");
    make_target("uninstall", destdir, "PREFIX=/opt/tools");
    cr_expect_str_eq(files_under("staging area"), "opt/tools/bin/other\n");
}

Test(prefix, the_systems_runtime_and_header_are_not_shadowed)
{
    const char *prefix = install_in("usr");
    const char *searched =
        RUN_OK("find", "usr/lib", "usr/include", "-maxdepth", "1", "!", "-type", "d").out;
    cr_expect_str_empty(searched, "in the loader's or compiler's way under %s:\n%s", prefix,
                        searched);
}

Test(prefix, programs_opt_in_to_the_runtime_through_pkg_config)
{
    cr_assert_eq(rename(install_in("first"), scratch_path("moved")), 0);
    struct outcome flags = command_succeed((struct command){
        .argv = LIST("pkg-config", "--cflags", "--libs", "blockprof-runtime"),
        .env = LIST(scratch_printf("PKG_CONFIG_PATH=%s", scratch_path("moved/lib/pkgconfig"))),
    });
    const char *program = program_build((struct program){
        .source = "tests/cases/runtime/over-aligned-captures.c", /* fails on a stock runtime */
        .flags = scratch_printf("-MD -MF headers.txt %s", flags.out),
        .runtime = RUNTIME_NONE,
    });
    expect_contains(scratch_read("headers.txt"), "include/blockprof/Block.h");
    expect_contains(RUN_OK("ldd", program).out, "lib/blockprof/libBlocksRuntime.so.0");
    RUN_OK(program);
}

Test(prefix, a_moved_installation_finds_its_own_preload)
{
    const char *moved = scratch_path("moved");
    cr_assert_eq(rename(install_in("first"), moved), 0);
    RUN_OK("ln", "-s", "moved/bin/blockprof", "link");
    expect_contains(RUN_OK(scratch_path("link"), "preload-path").out,
                    scratch_path("moved/lib/blockprof/libblockprof.so"));
    expect_main_job_works(moved);
}

Test(prefix, may_hold_the_characters_that_separate_ld_preload)
{
    expect_main_job_works(install_in("my tools:2"));
}
