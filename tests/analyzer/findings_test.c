/* What each kind of finding says about a real program. */
#include "tests/analyzer/tour.h"

Test(findings, a_leak_is_one_finding_with_what_it_keeps_alive)
{
    tour_build(NULL);
    json_t *leak = only_finding(REPORT_JSON(TOUR_RUN("leak", "leak")), "leak");
    cr_expect_str_eq(string_at(leak, "severity"), "error");
    cr_expect_eq(integer_at(leak, "count"), 12);
    cr_expect_eq(integer_at(leak, "bytes"), 6 * 40 + 6 * 36);
    expect_tour_line(leak, "location", "leak");
    cr_expect_str_eq(string_at(leak, "members.0.role"), "direct");
    cr_expect_str_eq(string_at(leak, "members.1.role"), "indirect");
    expect_tour_line(leak, "members.1.location", "held");
    cr_expect_eq(integer_at(leak, "ledger.0.change"), 6);
    cr_expect(json_is_true(json_at(leak, "ledger.0.unbalanced")));
}

Test(findings, a_cycle_names_its_block_variable)
{
    tour_build(NULL);
    json_t *report = REPORT_JSON(TOUR_RUN("cycle")), *cycle = only_finding(report, "retain-cycle");
    cr_expect_eq(count_findings(report, "leak"), 0);
    cr_expect_eq(integer_at(cycle, "count"), 1);
    cr_expect_eq(integer_at(cycle, "cells"), 1);
    expect_tour_line(cycle, "cycle.0.location", "cycle");
    cr_expect_str_eq(string_at(cycle, "cycle.1.name"), "__block variable 'again'");
    cr_expect_str_eq(string_at(cycle, "members.1.name"), "__block variable 'again'");
}

Test(findings, a_cycle_through_a_shared_ptr_suggests_a_weak_one)
{
    program_build((struct program){.source = "tests/analyzer/programs/owner.cpp"});
    RUN_OK(PATH_BLOCKPROF, "run", "-o", "owner.json", "./owner");
    json_t *cycle = only_finding(REPORT_JSON("owner.json"), "retain-cycle");
    cr_expect_str_eq(string_at(cycle, "cycle.0.capture"), "self");
    cr_expect_str_eq(string_at(cycle, "cycle.1.kind"), "malloc");
    expect_contains(string_at(cycle, "fix"), "weak_ptr in place of 'self'");
}

Test(findings, an_escape_is_one_finding_however_often_and_wherever_it_is_used)
{
    tour_build(NULL);
    json_t *escape = only_finding(REPORT_JSON(TOUR_RUN("escape")), "stack-escape");
    cr_expect_eq(integer_at(escape, "count"), 1001);
    expect_tour_line(escape, "location", "escaped");
    cr_expect_str_eq(string_at(escape, "ended.function"), "keep_uncopied");
    expect_tour_line(escape, "traces.0.location", "escape");
    expect_tour_line(escape, "traces.1.location", "escape-again");
    expect_contains(string_at(escape, "fix"), "before keep_uncopied returns");
}

Test(findings, a_late_use_shows_the_copy_the_last_release_and_the_use)
{
    tour_build(NULL);
    json_t *report = REPORT_JSON(TOUR_RUN("late"));
    json_t *use = only_finding(report, "use-after-release");
    expect_tour_line(use, "traces.0.location", "late-use");
    expect_tour_line(use, "traces.1.location", "late-copy");
    expect_tour_line(use, "traces.2.location", "tail-release");
    json_t *extra = only_finding(report, "over-release");
    expect_tour_line(extra, "location", "tail-release");
    expect_tour_line(extra, "traces.0.location", "over-release");
}

Test(findings, warnings_come_after_errors)
{
    tour_build(NULL);
    json_t *report = REPORT_JSON(TOUR_RUN("stack-release", "leak"));
    cr_expect_str_eq(string_at(report, "findings.0.kind"), "leak");
    cr_expect_str_eq(string_at(report, "findings.1.severity"), "warning");
    expect_tour_line(report, "findings.1.location", "stack-release");
}

Test(findings, a_dangling_capture_needs_a_data_pointer)
{
    tour_build(NULL);
    json_t *dangling = only_finding(REPORT_JSON(TOUR_RUN("dangling")), "dangling-capture");
    cr_expect_str_eq(string_at(dangling, "pointer"), "cursor.items[1]");
    expect_tour_line(dangling, "location", "dangling");

    const char *profile = TOUR_PRELOAD("look-alikes");
    expect_contains(scratch_read(profile), "dangling-capture");
    json_t *report = REPORT_JSON(profile);
    cr_expect_eq(json_array_size(json_at(report, "findings")), 0);
    cr_expect_eq(json_array_size(json_at(report, "hints")), 0);
}

Test(findings, a_dangling_capture_is_a_hint_without_types)
{
    for (const char *const *flags = LIST("-O2", "-O2 -gline-tables-only"); *flags; flags++) {
        tour_build(*flags);
        json_t *report = REPORT_JSON(TOUR_RUN("dangling"));
        cr_expect_eq(json_array_size(json_at(report, "findings")), 0);
        cr_expect_str_eq(string_at(report, "hints.0.kind"), "dangling-capture");
    }
}

Test(findings, reachable_blocks_are_listed_apart)
{
    tour_build(NULL);
    json_t *report = REPORT_JSON(TOUR_RUN("reachable"));
    cr_expect_eq(json_array_size(json_at(report, "findings")), 0);
    expect_tour_line(report, "reachable.0.location", "reachable");
}

Test(findings, processes_with_the_same_bug_share_a_finding)
{
    tour_build(NULL);
    json_t *leak = only_finding(REPORT_JSON(TOUR_PRELOAD("leak"), TOUR_RUN("leak")), "leak");
    cr_expect_eq(integer_at(leak, "count"), 12);
    cr_expect_eq(json_array_size(json_at(leak, "pids")), 2);
}

Test(findings, identities_are_distinct_and_survive_moved_lines_folders_and_flags)
{
    tour_build(NULL);
    json_t *before = json_at(REPORT_JSON(TOUR_RUN(ALL_STOPS)), "findings");
    const char *moved =
        scratch_printf("\n\nint unrelated;\n%s", scratch_read(source_path(TOUR_SOURCE)));
    program_build((struct program){scratch_write("elsewhere/tour.c", moved), .flags = "-O0 -g"});
    json_t *after = json_at(REPORT_JSON(TOUR_RUN(ALL_STOPS)), "findings");
    cr_assert_eq(json_array_size(before), 7);
    cr_assert_eq(json_array_size(after), 7);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(before); i++) {
        const char *identity = string_at(json_array_get(before, i), "identity");
        cr_expect_str_eq(identity, string_at(json_array_get(after, i), "identity"));
        cr_expect(g_hash_table_add(seen, (char *)identity));
    }
}

Test(findings, a_dead_block_and_the_dead_cell_that_its_copy_moves_are_one_bug)
{
    static const char add_cells[] = ".processes[0].misuses |= . + map(select(.kind == "
                                    "\"stack-escape\") | .cell = true | .literal = -1)";
    const char *profile = with_jq(add_cells, TOUR_FIXTURE);
    cr_expect_eq(integer_at(only_finding(REPORT_JSON(profile), "stack-escape"), "count"), 1001);
}

Test(findings, a_swift_cycle_with_no_known_class_has_a_fix_that_reads)
{
    static const char to_swift[] = ".symbols.strings |= map(sub(\"tour.c$\"; \"tour.swift\"))";
    const char *profile = with_jq(to_swift, TOUR_FIXTURE);
    expect_contains(string_at(only_finding(REPORT_JSON(profile), "retain-cycle"), "fix"),
                    "each object that is handed over");
}
