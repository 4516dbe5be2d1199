/* Counts, ranking and grouping, and how the command line and the terminal are treated. */
#include "tests/analyzer/tour.h"

Test(report, nested_copies_and_cells_count_at_the_copy_that_caused_them)
{
    tour_build(NULL);
    json_t *report = REPORT_JSON(TOUR_RUN("large"));
    cr_expect_eq(integer_at(report, "totals.copies"), 2);
    cr_expect_eq(integer_at(report, "totals.cell_moves"), 1);
    cr_expect_eq(integer_at(report, "hot_spot_count"), 1);
    cr_expect_eq(integer_at(report, "hot_spots.0.nested_copies"), 1);
    cr_expect_eq(integer_at(report, "hot_spots.0.bytes"), 4060 + 40 + 32);
    cr_expect_eq(integer_at(report, "hot_spots.0.sizes.0.size"), 4060);
    cr_expect_eq(json_array_size(json_at(report, "hot_spots.0.sizes")), 3);
    expect_tour_line(report, "literals.1.literal.location", "inner");
    cr_expect_eq(integer_at(report, "literals.1.invocations"), 500);
}

Test(report, ranks_by_copies_bytes_or_calls)
{
    tour_build(NULL);
    const char *profile = TOUR_RUN("churn", "large", "escape");
    expect_tour_line(REPORT_JSON(profile), "hot_spots.0.location", "churn");
    expect_tour_line(REPORT_JSON("--sort", "bytes", profile), "hot_spots.0.location", "large");
    expect_tour_line(REPORT_JSON("--sort", "calls", profile), "literals.0.literal.location",
                     "escaped");
    cr_expect_eq(json_array_size(json_at(REPORT_JSON("--top", "1", profile), "hot_spots")), 1);
}

/* Two stacks with one innermost frame, each of which had 3 blocks alive at some time. */
static const char two_stacks[] =
    "{\"format\":\"blockprof\",\"version\":1,\"modules\":[],\"frames\":[[-1,16],[-1,32],[-1,48]],"
    "\"stacks\":[[-1,0,2],[-1,1,2]],\"literals\":[{\"invoke\":0,\"size\":40}],"
    "\"processes\":[{\"name\":\"p\",\"ending\":\"exit\",\"verdict\":true,\"caveats\":[],"
    "\"dropped\":0,\"peak_blocks\":9,\"misuses\":[],\"leaks\":[],"
    "\"sites\":[[0,0,0,-1,10,40,10,3],[0,1,0,-1,20,40,20,3]]}]}";

Test(report, groups_by_site_stack_or_literal_and_never_adds_up_peaks)
{
    const char *profile = scratch_write("two.json", two_stacks);
    json_t *by_site = REPORT_JSON(profile), *by_stack = REPORT_JSON("--group", "stack", profile);
    cr_expect_eq(integer_at(by_site, "totals.copying_stacks"), 2);
    cr_expect_eq(integer_at(by_site, "hot_spots.0.copies"), 30);
    cr_expect_eq(integer_at(by_site, "hot_spots.0.peak_blocks"), 3);
    expect_contains(REPORT_TEXT(profile), "peak at least 3 live");
    cr_expect_eq(integer_at(by_stack, "hot_spots.0.copies"), 20);
    cr_expect_eq(integer_at(by_stack, "hot_spots.1.copies"), 10);
    cr_expect(json_is_true(json_at(by_stack, "hot_spots.0.peak_is_exact")));
    cr_expect_eq(integer_at(REPORT_JSON("--group", "literal", profile), "hot_spot_count"), 1);
}

Test(report, findings_come_before_hot_spots)
{
    const char *text = REPORT_TEXT(TOUR_FIXTURE);
    const char *finding = strstr(text, "error[stack-escape]"), *spots = strstr(text, "Hot spots");
    cr_expect(finding && spots && finding < spots, "%s", text);
    expect_contains(text, "5 errors, 2 warnings");
    expect_lacks(text, "__libc_start_main");
    expect_contains(REPORT_TEXT("--full", TOUR_FIXTURE), "__libc_start_main");
}

static const char *on_a_terminal(const char *setting)
{
    require_tool("script");
    const char *report = scratch_printf("'%s' report '%s'", PATH_BLOCKPROF, TOUR_FIXTURE);
    return command_succeed((struct command){.argv = LIST("script", "-qec", report, "/dev/null"),
                                            .env = LIST("TERM=xterm", setting)})
        .out;
}

Test(report, colour_is_for_terminals_without_no_color)
{
    expect_lacks(REPORT_TEXT(TOUR_FIXTURE), "\033");
    expect_contains(REPORT_TEXT("--color", "always", TOUR_FIXTURE), "\033[1;31merror");
    expect_contains(on_a_terminal("NO_COLOR"), "\033[1;31merror");
    expect_lacks(on_a_terminal("NO_COLOR=1"), "\033");
}

Test(report, escapes_and_stray_bytes_from_the_program_stay_text)
{
    static const char name[] = "./a\033[2J\xff\xc2\x9b\n";
    program_build((struct program){TOUR_SOURCE, .name = name});
    struct outcome run = RUN_OK(PATH_BLOCKPROF, "run", "--record-arguments", "-o", "odd.json", name,
                                "leak", "\033]0;x\a");
    const char *text = REPORT_TEXT("odd.json");
    expect_contains(text, "a\\x1b[2J\\xff\\xc2\\x9b\\x0a leak \\x1b]0;x\\x07");
    expect_lacks(text, "\033");
    expect_lacks(run.err, "\033");
    expect_tour_line(REPORT_JSON("odd.json"), "findings.0.location", "leak");
    expect_lacks(RUN(PATH_BLOCKPROF, "report", "\033[2J").err, "\033");
}

Test(report, a_closed_pipe_ends_it_quietly)
{
    for (const char *const *setup = LIST(":", "trap '' PIPE"); *setup; setup++) {
        const char *line = scratch_printf("%s; (sleep 0.2; \"$0\" report \"$1\") | true", *setup);
        cr_expect_str_empty(RUN_OK("sh", "-c", line, PATH_BLOCKPROF, TOUR_FIXTURE).err);
    }
}

Test(report, an_output_takes_its_format_from_its_name_and_follows_no_link)
{
    scratch_write("victim", "precious");
    RUN_OK("ln", "-s", "victim", "out.json");
    RUN_OK(PATH_BLOCKPROF, "report", "-o", "out.json", TOUR_FIXTURE);
    cr_expect_str_eq(scratch_read("victim"), "precious");
    cr_expect_str_eq(scratch_read("out.json"), REPORT_TEXT("-fjson", TOUR_FIXTURE));
    expect_contains(REPORT_TEXT("-o", "/dev/stdout", TOUR_FIXTURE), "Hot spots");
}

Test(report, an_output_that_cannot_be_written_is_named)
{
    const char *profile = scratch_write("two.json", two_stacks);
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "-o", "no/out", profile), "cannot write no/out");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "-o", "/dev/full", profile), "No space left");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "-o", "two.json", profile), "would replace");
    cr_expect_str_eq(scratch_read(profile), two_stacks);
}

Test(command_line, every_verb_has_help_with_examples)
{
    const char *overview = RUN_OK(PATH_BLOCKPROF, "--help").out;
    for (const char *const *verb = LIST("run", "report", "check", "leaks", "diff", "export", "top",
                                        "snapshot", "symbolize", "preload-path");
         *verb; verb++) {
        expect_contains(overview, scratch_printf("\n  %s ", *verb));
        const char *examples = strstr(RUN_OK(PATH_BLOCKPROF, *verb, "--help").out, "Examples:");
        cr_assert_not_null(examples);
        expect_contains(examples, scratch_printf("blockprof %s", *verb));
    }
    cr_expect_str_eq(RUN_OK(PATH_BLOCKPROF, "--version").out, "blockprof " BLOCKPROF_VERSION "\n");
}

Test(command_line, mistakes_get_one_line)
{
    expect_refusal(RUN(PATH_BLOCKPROF, "repot"), "no verb 'repot'");
    expect_refusal(RUN(PATH_BLOCKPROF, "report"), "no profile is named");
    expect_refusal(RUN(PATH_BLOCKPROF, "run", "--"), "needs a command");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "--bogus", "p"), "no option --bogus");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "-Z", "p"), "no option -Z");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "p", "--top"), "--top needs a value");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "--full=1", "p"), "--full takes no value");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "--top", "-3", "p"), "whole number");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "--top", "99999999999G", "p"), "whole number");
    expect_refusal(RUN(PATH_BLOCKPROF, "report", "--sort", "size", "p"), "one of copies, bytes");
}
