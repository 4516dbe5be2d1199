#include "tests/install/installation.h"

#include "tests/support/support.h"

#include <sys/stat.h>
#include <unistd.h>

enum { BUILD_LIMIT_S = 900 };

const char *const *joined(const char *const *first, const char *const *second)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)first);
    g_strv_builder_addv(builder, (const char **)second);
    return scratch_own(g_strv_builder_end(builder), (GDestroyNotify)g_strfreev);
}

struct command make_command(const char *folder, const char *const *arguments)
{
    static const char *const unset[] = {"MAKEFLAGS", "MAKELEVEL", "BUILD",
                                        "DESTDIR",   "PREFIX",    NULL};
    return (struct command){
        .argv = joined(LIST("make", "-s"), arguments),
        .env = unset,
        .folder = folder,
        .limit_s = BUILD_LIMIT_S,
    };
}

void run_make(const char *folder, const char *const *arguments)
{
    command_succeed(make_command(folder, arguments));
}

void make_target(const char *target, const char *setting, const char *other_setting)
{
    run_make(SOURCE_ROOT, LIST(BUILD_SETTING, target, setting, other_setting));
}

const char *make_release(const char *target)
{
    make_target(target, scratch_printf("DIST=%s", scratch_path("dist")), NULL);
    const char *const *files = scratch_list("dist");
    cr_assert(files[0] && !files[1], "make %s should leave exactly one file", target);
    return files[0];
}

const char *install_in(const char *name)
{
    const char *prefix = scratch_path(name);
    make_target("install", scratch_printf("PREFIX=%s", prefix), NULL);
    return prefix;
}

static struct outcome run_unprivileged(const char *folder, const char *const *argv)
{
    if (geteuid() == 0)
        argv = joined(LIST("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"), argv);
    return command_run((struct command){.argv = argv, .folder = folder});
}

void expect_main_job_works(const char *prefix)
{
    const char *blockprof = scratch_printf("%s/bin/blockprof", prefix);
    const char *server = program_build((struct program){.source = "examples/photo-server.c"});
    const char *elsewhere = scratch_mkdir("elsewhere");
    chmod(scratch_folder(), 0755);
    chmod(server, 0755);
    chmod(elsewhere, 0777);

    struct outcome run =
        run_unprivileged(elsewhere, LIST(blockprof, "run", "-o", "server.json", "--", server));
    cr_assert_eq(run.status, 0, "%s", run.err);
    expect_contains(run.out, "served 19960 photos");

    struct outcome report =
        run_unprivileged(elsewhere, LIST(blockprof, "report", "--format", "json", "server.json"));
    cr_assert_eq(report.status, 0, "%s", report.err);
    cr_expect_eq(count_findings(parse_json(report.out), "leak"), 40);
    cr_expect_eq(count_findings(parse_json(report.out), "retain-cycle"), 4);
    expect_contains(report.out, "photo-server.c");
}
