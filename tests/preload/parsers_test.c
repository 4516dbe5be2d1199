#include "preload/host/settings.h"
#include "tests/support/support.h"

static int complaints;

static void count_complaint(const char *variable, const char *problem)
{
    (void)variable, (void)problem;
    complaints++;
}

Test(settings, a_bad_value_keeps_the_default_and_the_rest_still_apply)
{
    struct bp_settings settings;
    char *environment[] = {"BLOCKPROF_EXITCODE=256",
                           "BLOCKPROF_OUTPUT=%d.json",
                           "BLOCKPROF_RUNTIME=host",
                           "BLOCKPROF_JSON",
                           "BLOCKPROFILE=1",
                           "BLOCKPROF_GUARDS=",
                           NULL};
    bp_settings_parse(&settings, environment, count_complaint);
    cr_expect_eq(complaints, 3);
    cr_expect_eq(settings.exit_code, 0);
    cr_expect_str_eq(settings.output, BP_DEFAULT_OUTPUT);
    cr_expect_eq(settings.runtime, BP_RUNTIME_HOST);
    cr_expect(settings.json && settings.guards && settings.children);
}

Test(settings, the_output_pattern_expands_or_says_that_it_does_not_fit)
{
    char path[16];
    cr_assert(bp_expand_output("%e-%p.100%%", "a%p", 42, path, sizeof path));
    cr_expect_str_eq(path, "a%p-42.100%");
    cr_expect_not(bp_expand_output("%e.json", "a-rather-long-name", 1, path, sizeof path));
}
