/* The bundle, mounted read-only in roots that have nothing but a glibc. */
#include "tests/install/installation.h"
#include "tests/support/support.h"

#include <signal.h>
#include <unistd.h>

#define PLAIN_PLACE "/tmp/blockprof"
#define ODD_PLACE "/tmp/my tools: 2"

enum { LOST_IN_FREED_CHUNKS = 4 * 64, READY_LIMIT_MS = 30000 };

static const char *root, *bundle;

static void unpack_bundle(void)
{
    require_tool("patchelf");
    scratch_mkdir("unpacked");
    RUN_OK("tar", "-C", "unpacked", "-xf", make_release("bundle"));
    const char *const *folders = scratch_list("unpacked");
    cr_assert(folders[0] && !folders[1], "a bundle is one folder");
    bundle = folders[0];
}

/* Takes the loader, libc and libm from `libraries`. */
static const char *make_root(const char *libraries)
{
    const char *headers = RUN_OK("readelf", "-p", ".interp", PATH_BLOCKPROF).out;
    const char *loader = g_strchomp(scratch_own(g_strdup(strchr(headers, '/')), g_free));
    RUN_OK("mkdir", "-p", "root/dev", "root/proc", "root/tmp", "root/lib");
    RUN_OK("ln", "-s", "lib", "root/lib64");
    for (const char *const *name = LIST(strrchr(loader, '/') + 1, "libc.so.6", "libm.so.6"); *name;
         name++)
        RUN_OK("cp", scratch_printf("%s/%s", libraries, *name), "root/lib");
    return scratch_path("root");
}

static const char *system_library(const char *name)
{
    const char *line = RUN_OK(blocks_compiler(), scratch_printf("-print-file-name=%s", name)).out;
    return g_strchomp(scratch_own(g_strdup(line), g_free));
}

static void move_into(const char *chosen_root)
{
    if (geteuid() != 0)
        skip_without("root's right to mount");
    root = chosen_root;
    unpack_bundle();
    RUN_OK("cp", system_library("libBlocksRuntime.so.0"), scratch_mkdir("work"));
}

static struct command in_root(const char *place, const char *const *argv)
{
    const char *const *enter =
        LIST("unshare", "--mount", source_path("tests/install/programs/in-root"), root,
             scratch_path("work"), bundle, place);
    return (struct command){.argv = joined(enter, argv)};
}

static void build_as(const char *name, const char *source)
{
    program_build((struct program){.source = source,
                                   .flags = "-O2 -g -rdynamic -Wl,-rpath,/tmp",
                                   .name = scratch_printf("work/%s", name)});
}

/* `check` exits 2 if a detector was blind, so a status of 0 or 1 shows that none was. */
static json_t *check(const char *place, const char *program, const char *tunables, int status)
{
    const char *blockprof = scratch_printf("%s/bin/blockprof", place);
    struct command command =
        in_root(place, LIST(blockprof, "check", "-o", "run.json", "--", program));
    command.env = LIST(scratch_printf("GLIBC_TUNABLES=%s", tunables));
    struct outcome outcome = command_run(command);
    cr_assert_eq(outcome.status, status, "%s: %d\n%s%s", program, outcome.status, outcome.out,
                 outcome.err);
    struct command report =
        in_root(place, LIST(blockprof, "report", "--format", "json", "run.json"));
    return parse_json(command_succeed(report).out);
}

static void expect_true_verdicts(const char *place)
{
    json_t *leak = check(place, "./leak", "", 1);
    cr_expect_eq(count_findings(leak, "leak"), 40);
    cr_expect_eq(count_findings(leak, "retain-cycle"), 4);
    expect_contains(string_at(leak, "findings.0.location.file"), "photo-server.c");
    cr_expect_str_eq(list_findings(check(place, "./escape", "", 1)), " stack-escape=1");
    json_t *clean = check(place, "./clean", "", 0);
    cr_expect_str_eq(list_findings(clean), " nothing");
    cr_expect_eq(integer_at(clean, "totals.invocations"), 1);
}

static json_t *examine_unprofiled(const char *tunables)
{
    struct command command = in_root(PLAIN_PLACE, LIST("./holders", "ready"));
    command.env = LIST(scratch_printf("GLIBC_TUNABLES=%s", tunables));
    struct running program = command_start(command);
    for (int waited = 0; waited < READY_LIMIT_MS && unlink(scratch_path("work/ready")) != 0;
         waited++)
        usleep(1000);
    struct outcome leaks =
        command_run(in_root(PLAIN_PLACE, LIST(PLAIN_PLACE "/bin/blockprof", "leaks", "-o",
                                              "leaks.json", scratch_printf("%d", program.pid))));
    kill(program.pid, SIGKILL);
    command_finish(program);
    cr_assert_eq(leaks.status, 1, "%s: %s%s", tunables, leaks.out, leaks.err);
    return report_json(scratch_path("work/leaks.json"));
}

static void expect_heap_is_read(void)
{
    const char *const *tunables =
        LIST("", "glibc.malloc.tcache_count=0", "glibc.malloc.arena_max=1:glibc.malloc.mxfast=0",
             "glibc.malloc.tcache_max=200000:glibc.malloc.tcache_count=100",
             "glibc.malloc.hugetlb=1", "glibc.malloc.hugetlb=2",
             "glibc.malloc.mmap_threshold=4096:glibc.malloc.top_pad=0", "glibc.malloc.mmap_max=0");
    build_as("holders", "tests/install/programs/freed_holders.c");
    for (; *tunables; tunables++) {
        json_int_t at_exit = count_findings(check(PLAIN_PLACE, "./holders", *tunables, 1), "leak");
        json_int_t outside = count_findings(examine_unprofiled(*tunables), "leak");
        cr_expect_eq(at_exit, LOST_IN_FREED_CHUNKS, "%s: %lld at exit", *tunables, at_exit);
        cr_expect_eq(outside, LOST_IN_FREED_CHUNKS, "%s: %lld from outside", *tunables, outside);
    }
}

static void expect_bundle_works(void)
{
    build_as("leak", "examples/photo-server.c");
    build_as("escape", "tests/cases/bugs/command-table-stores-uncopied-block.c");
    build_as("clean", "tests/install/programs/own_libraries.c");
    expect_true_verdicts(PLAIN_PLACE);
    expect_true_verdicts(ODD_PLACE);
    struct command bare =
        in_root(PLAIN_PLACE, LIST(PLAIN_PLACE "/bin/blockprof", "run", "--", "./clean"));
    expect_contains(command_succeed(bare).out, "private libunwind.so.8");
    expect_heap_is_read();
}

/* Or in the whole system that $BUNDLE_TEST_ROOT names. */
Test(heavy_bundle, gives_true_verdicts_in_a_bare_root)
{
    const char *given = g_getenv("BUNDLE_TEST_ROOT");
    const char *libc = system_library("libc.so.6");
    move_into(given ? given : make_root(scratch_own(g_path_get_dirname(libc), g_free)));
    expect_bundle_works();
}

Test(heavy_bundle, gives_true_verdicts_on_the_oldest_glibc)
{
    const char *libraries = g_getenv("OLDEST_GLIBC");
    if (!libraries || !*libraries)
        skip_without("glibc 2.34 (set OLDEST_GLIBC, or install micromamba)");
    move_into(make_root(libraries));
    expect_bundle_works();
}

Test(heavy_bundle, names_the_source_and_licence_of_each_library)
{
    unpack_bundle();
    const char *licences = scratch_printf("%s/share/doc/blockprof/licences", bundle);
    const char *index = scratch_read(scratch_printf("%s/README", licences));
    const char *const *files =
        scratch_list(scratch_printf("%s/lib/blockprof/blockprof-libraries", bundle));
    cr_assert(*files);
    for (; *files; files++) {
        const char *soname = strrchr(*files, '/') + strlen("/blockprof-");
        const char *line = strstr(index, scratch_printf("\n%s: ", soname));
        cr_assert(line, "%s is not in:\n%s", soname, index);
        const char *package = strchr(line, ' ') + 1;
        const char *text =
            scratch_read(scratch_printf("%s/%.*s", licences, (int)strcspn(package, ","), package));
        expect_contains(text, "opyright");
    }
}

Test(heavy_bundle, is_refused_if_it_would_need_a_newer_glibc)
{
    require_tool("patchelf");
    struct outcome made = command_run(
        make_command(SOURCE_ROOT, LIST(BUILD_SETTING, "bundle", "BUNDLE_GLIBC=2.17",
                                       scratch_printf("DIST=%s", scratch_path("dist")))));
    cr_expect_neq(made.status, 0);
    expect_contains(made.err, "would not start on glibc 2.17");
    expect_contains(made.err, "bin/blockprof needs GLIBC_2.34: ");
    expect_contains(made.err, "libglib-2.0.so.0 needs GLIBC_2.");
    expect_lacks(RUN_OK("ls", "dist").out, ".tar.gz");
}
