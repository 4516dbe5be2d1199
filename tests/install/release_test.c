/* The three forms in which blockprof reaches people: a package, a clone and a tarball. */
#include "tests/install/installation.h"
#include "tests/support/support.h"

#define RELEASE "blockprof-" BLOCKPROF_VERSION

static void require_git_checkout(void)
{
    require_tool("git");
    if (!g_file_test(SOURCE_ROOT "/.git", G_FILE_TEST_EXISTS))
        skip_without("a git checkout");
}

Test(release, the_debian_package_installs_and_works)
{
    require_tool("dpkg-shlibdeps");
    const char *package = make_release("deb");
    const char *depends = RUN_OK("dpkg-deb", "--field", package, "Depends").out;
    expect_contains(depends, "libdw1");
    expect_contains(depends, "libunwind8");
    expect_contains(depends, "libzydis");
    RUN_OK("dpkg-checkbuilddeps", "-I", "-d", depends, "/dev/null");

    /* A root of its own, whose empty database knows none of the dependencies just checked. */
    scratch_write("root/var/lib/dpkg/status", "");
    command_succeed((struct command){
        .argv = LIST("dpkg", "--root", scratch_path("root"), "--log", "dpkg.log",
                     "--force-not-root,depends,bad-path", "--install", package),
    });
    expect_main_job_works(scratch_path("root/usr"));
}

Test(release, a_clone_installs_with_the_users_compiler_and_flags_and_outlives_its_build)
{
    require_git_checkout();
    RUN_OK("git", "clone", "--quiet", "file://" SOURCE_ROOT, "clone");
    const char *prefix = scratch_path("prefix");
    run_make(scratch_path("clone"),
             LIST("-j2", "install", scratch_printf("PREFIX=%s", prefix), "CC=clang",
                  "CFLAGS=-O1 -frecord-command-line", "LDFLAGS=-Wl,--build-id=0xb10cb10cb10cb10c"));
    RUN_OK("rm", "-rf", "clone");

    const char *const *binaries =
        LIST("prefix/bin/blockprof", "prefix/lib/blockprof/libblockprof.so",
             "prefix/lib/blockprof/libBlocksRuntime.so.0");
    for (; *binaries; binaries++) {
        const char *notes = RUN_OK("readelf", "-n", "-p", ".GCC.command.line", *binaries).out;
        expect_contains(notes, "clang");
        expect_contains(notes, "-frecord-command-line");
        expect_contains(notes, "b10cb10cb10cb10c");
    }
    expect_main_job_works(prefix);
}

Test(release, the_tarball_holds_all_that_an_install_needs)
{
    require_git_checkout();
    const char *tarball = make_release("dist");
    cr_expect(g_str_has_suffix(tarball, "/" RELEASE ".tar.gz"));
    RUN_OK("tar", "-xf", tarball);
    run_make(scratch_path(RELEASE), LIST("--dry-run", "install"));
}
