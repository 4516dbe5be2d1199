#include "analyzer/views/text_summary.h"

#include "analyzer/analysis/coverage.h"
#include "analyzer/base/text.h"
#include "analyzer/views/text_findings.h"

enum { COMMAND_CHARACTERS = 70, BRIEF_FINDINGS = 10 };

static void put_command(const struct bp_pen *pen, const struct bp_process *process)
{
    g_autoptr(GString) command = g_string_new(process->argc ? process->argv[0] : process->name);
    for (size_t i = 1; i < process->argc; i++)
        g_string_append_printf(command, " %s", process->argv[i]);
    g_autofree char *start =
        g_utf8_substring(command->str, 0, MIN(g_utf8_strlen(command->str, -1), COMMAND_CHARACTERS));
    bp_put(pen, BP_BOLD, "%s%s", start, strlen(start) < command->len ? "..." : "");
}

static void put_ending(const struct bp_pen *pen, const struct bp_process *process)
{
    int status = (int)MIN(process->status, INT32_MAX);
    if (!bp_process_was_recorded(process))
        bp_put(pen, BP_PLAIN, "not profiled");
    else if (process->ending == BP_ENDING_EXIT)
        bp_put(pen, BP_PLAIN, "exit status %d", status);
    else if (process->ending == BP_ENDING_SIGNAL)
        bp_put(pen, BP_RED, "signal %d (%s)", status, g_strsignal(status));
    else
        bp_put(pen, BP_PLAIN, "%s",
               process->ending == BP_ENDING_RUNNING ? "still running"
               : process->ending == BP_ENDING_EXEC  ? "replaced by exec"
                                                    : "killed");
}

static void put_run(const struct bp_pen *pen, const struct bp_analysis *analysis)
{
    const struct bp_profile *profile = analysis->profile;
    if (!profile->process_count) {
        bp_put(pen, BP_BOLD, "No process used Blocks.");
        bp_put(pen, BP_PLAIN, "\n");
        return;
    }
    const struct bp_process *first = profile->processes;
    for (size_t i = 1; i < profile->process_count; i++) {
        if (profile->processes[i].started_us < first->started_us)
            first = &profile->processes[i];
    }
    put_command(pen, first);
    if (profile->process_count > 1)
        bp_put(pen, BP_PLAIN, " and %s",
               bp_counted((int64_t)profile->process_count - 1, "other process").text);
    bp_put(pen, BP_PLAIN, "  (%s", bp_duration(analysis->duration_us).text);
    if (profile->process_count == 1) {
        bp_put(pen, BP_PLAIN, ", ");
        put_ending(pen, first);
    }
    bp_put(pen, BP_PLAIN, ")\n");
}

static void put_label(const struct bp_pen *pen, const char *label)
{
    bp_put(pen, BP_DIM, "  %-12s", label);
}

static void put_traffic(const struct bp_pen *pen, const struct bp_analysis *analysis)
{
    const struct bp_counts *totals = &analysis->totals;
    put_label(pen, "copies");
    bp_put(pen, BP_BOLD, "%s", bp_number(totals->copies).text);
    bp_put(pen, BP_PLAIN, " (%s) from %s", bp_bytes(totals->bytes - totals->cell_bytes).text,
           bp_counted(analysis->copying_stacks, "stack").text);
    if (totals->nested_copies)
        bp_put(pen, BP_PLAIN, ", %s of them nested", bp_number(totals->nested_copies).text);
    bp_put(pen, BP_PLAIN, "\n");
    if (totals->cell_moves) {
        put_label(pen, "cell moves");
        bp_put(pen, BP_PLAIN, "%s (%s) of __block variables\n", bp_number(totals->cell_moves).text,
               bp_bytes(totals->cell_bytes).text);
    }
    put_label(pen, "references");
    bp_put(pen, BP_PLAIN, "%s extra, %s", bp_number(totals->retains).text,
           bp_counted(totals->releases, "release").text);
    if (totals->global_copies)
        bp_put(pen, BP_PLAIN, ", %s of global blocks",
               bp_counted(totals->global_copies, "no-op copy").text);
    bp_put(pen, BP_PLAIN, "\n");
    if (totals->guarded_copies || totals->stack_invocations) {
        put_label(pen, "calls");
        bp_put(pen, BP_PLAIN, "%s of heap blocks, %s of stack and global blocks\n",
               bp_number(totals->invocations).text, bp_number(totals->stack_invocations).text);
    }
    if (totals->wait_samples || totals->run_samples) {
        put_label(pen, "time");
        if (totals->run_samples)
            bp_put(pen, BP_PLAIN, "%s running, ", bp_elapsed((double)totals->run_us).text);
        if (totals->wait_samples)
            bp_put(pen, BP_PLAIN, "%s waiting to start, ",
                   bp_elapsed((double)totals->wait_us).text);
        bp_put(pen, BP_PLAIN, "sampled where blocks are many%s\n",
               totals->run_samples ? "" : "; no run was timed");
    }
}

static void put_lifetimes(const struct bp_pen *pen, const struct bp_analysis *analysis)
{
    const struct bp_counts *totals = &analysis->totals;
    const struct bp_process *highest = analysis->highest;
    put_label(pen, "peak");
    bp_put(pen, BP_PLAIN, "%s, %s", bp_counted(highest->peak_blocks, "block").text,
           bp_bytes(highest->peak_bytes).text);
    if (analysis->profile->process_count > 1)
        bp_put(pen, BP_PLAIN, ", in %s", highest->name);
    bp_put(pen, BP_PLAIN, "\n");
    put_label(pen, "at the end");
    bp_put(pen, BP_PLAIN, "%s alive", bp_counted(totals->live_blocks, "block").text);
    int64_t unjudged = totals->live_blocks - totals->leaked_blocks - totals->reachable_blocks;
    if (totals->live_blocks)
        bp_put(pen, BP_PLAIN, " (%s)", bp_bytes(totals->live_bytes).text);
    if (totals->live_blocks && analysis->verdict_count)
        bp_put(pen, BP_PLAIN, ": %s leaked, %s reachable", bp_number(totals->leaked_blocks).text,
               bp_number(totals->reachable_blocks).text);
    int64_t stranded = 0;
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const struct bp_finding *finding = &analysis->findings.items[i];
        stranded += bp_kinds_have(BP_KINDS_STRANDED, finding->kind) ? finding->count : 0;
    }
    if (stranded)
        bp_put(pen, BP_PLAIN, ", %s abandoned or possibly lost", bp_number(stranded).text);
    if (unjudged > stranded)
        bp_put(pen, BP_PLAIN, ", %s with no verdict", bp_number(unjudged - stranded).text);
    bp_put(pen, BP_PLAIN, "\n");
}

void bp_put_overview(const struct bp_pen *pen, const struct bp_analysis *analysis)
{
    put_run(pen, analysis);
    if (!analysis->profile->process_count)
        return;
    put_traffic(pen, analysis);
    put_lifetimes(pen, analysis);
    put_label(pen, "verdict");
    bp_put_finding_tally(pen, &analysis->findings);
    size_t checked = bp_count_checked(analysis->profile, BP_KINDS_LOST);
    if (checked < analysis->profile->process_count)
        bp_put(pen, BP_PLAIN, "; leaks were checked in %zu of %s", checked,
               bp_counted((int64_t)analysis->profile->process_count, "process").text);
    bp_put(pen, BP_PLAIN, "\n");
}

void bp_put_brief(const struct bp_pen *pen, const struct bp_analysis *analysis)
{
    const struct bp_findings *findings = &analysis->findings;
    bp_put(pen, BP_PLAIN, "blockprof: %s (%s) in %s; ",
           bp_counted(analysis->totals.copies, "copy").text, bp_bytes(analysis->totals.bytes).text,
           bp_counted((int64_t)analysis->profile->process_count, "process").text);
    bp_put_finding_tally(pen, findings);
    bp_put(pen, BP_PLAIN, "\n");
    for (size_t i = 0; i < MIN(findings->count, BRIEF_FINDINGS); i++) {
        bp_put(pen, BP_PLAIN, "  ");
        bp_put_finding_line(pen, &findings->items[i]);
    }
    if (findings->count > BRIEF_FINDINGS)
        bp_put(pen, BP_PLAIN, "  ... %zu more\n", findings->count - BRIEF_FINDINGS);
    if (analysis->totals.copies) {
        const struct bp_hot_spot *hottest = analysis->hot_spots.items;
        bp_put(pen, BP_PLAIN, "  hottest: %s at ", bp_counted(hottest->counts.copies, "copy").text);
        bp_put_place(pen, hottest->place);
        bp_put(pen, BP_PLAIN, "\n");
    }
    bp_put_notes(pen, &analysis->notes);
}
