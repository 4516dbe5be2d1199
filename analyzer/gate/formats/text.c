/* The verdict as people read it in a terminal or a CI log. The last line is the decision. */
#include "analyzer/base/text.h"
#include "analyzer/gate/formats/formats.h"
#include "analyzer/gate/formats/wording.h"
#include "analyzer/views/text_findings.h"
#include "analyzer/views/text_memory.h"

enum { REACHABLE_ROWS = 10 };

static void put_findings(const struct bp_pen *pen, const struct bp_verdict *verdict,
                         enum bp_standing standing)
{
    for (size_t i = 0; i < verdict->finding_count; i++) {
        if (verdict->findings[i].standing == standing)
            bp_put_finding(pen, verdict->findings[i].finding);
    }
}

/* Those that are not about to be printed as gaps. Returns how many. */
static size_t put_other_notes(const struct bp_pen *pen, const struct bp_verdict *verdict)
{
    const struct bp_notes *notes = &verdict->analysis->notes;
    size_t count = 0;
    for (size_t i = 0; i < notes->count; i++) {
        struct bp_note *note = &notes->items[i];
        bool is_gap = false;
        for (size_t gap = 0; gap < verdict->gaps->count; gap++)
            is_gap |= g_str_has_prefix(note->text, verdict->gaps->items[gap].cause);
        if (!is_gap)
            bp_put_notes(pen, &(struct bp_notes){note, 1});
        count += !is_gap;
    }
    return count;
}

static void put_excuses(const struct bp_pen *pen, const struct bp_verdict *verdict)
{
    for (size_t i = 0; i < verdict->suppressions->count; i++) {
        const struct bp_suppression *rule = &verdict->suppressions->items[i];
        g_autofree char *sentence = rule->used ? NULL : bp_unused_suppression_sentence(rule);
        if (sentence)
            bp_put(pen, BP_YELLOW, "%s\n", sentence);
    }
    if (verdict->unmatched_entries)
        bp_put(pen, BP_PLAIN, "%s of the baseline did not occur; --write-baseline renews it\n",
               bp_counted((int64_t)verdict->unmatched_entries, "finding").text);
}

static void put_obstacles(const struct bp_pen *pen, const struct bp_verdict *verdict)
{
    for (size_t i = 0; i < verdict->budget_count; i++)
        bp_put(pen, verdict->budgets[i].broken ? BP_RED : BP_PLAIN, "%s\n",
               verdict->budgets[i].summary);
    for (size_t i = 0; i < verdict->gaps->count; i++) {
        g_autofree char *sentence = bp_error_text(&verdict->gaps->items[i]);
        bp_put(pen, BP_YELLOW, "blockprof: %s\n", sentence);
    }
    if (verdict->command_failure)
        bp_put(pen, BP_YELLOW, "blockprof: %s\n", verdict->command_failure);
}

static void put_tally(const struct bp_pen *pen, size_t count, const char *noun, const char *remark)
{
    if (count)
        bp_put(pen, BP_PLAIN, "%s%s, ", bp_counted((int64_t)count, noun).text, remark);
}

static void put_decision(const struct bp_pen *pen, const struct bp_verdict *verdict)
{
    static const struct {
        enum bp_ink ink;
        const char *words;
    } decisions[] = {
        [BP_CHECK_PASSED] = {BP_GREEN, "passed"},
        [BP_CHECK_FAILED] = {BP_RED, "failed"},
        [BP_CHECK_NO_VERDICT] = {BP_YELLOW, "has no verdict"},
        [BP_CHECK_COMMAND_FAILED] = {BP_YELLOW, "passed, but the command failed"},
    };
    size_t suppressions = 0;
    for (size_t i = 0; i < verdict->suppressions->count; i++)
        suppressions += verdict->suppressions->items[i].used;
    bp_put(pen, decisions[verdict->status].ink, "blockprof %s %s",
           verdict->is_scan ? "leaks" : "check", decisions[verdict->status].words);
    bp_put(pen, BP_PLAIN, ": ");
    put_tally(pen, verdict->counts[BP_STANDING_FAILS],
              verdict->has_baseline ? "new finding" : "finding", "");
    put_tally(pen, verdict->broken_budgets, "broken budget", "");
    put_tally(pen, verdict->counts[BP_STANDING_TOLERATED], "finding", " not in --fail-on");
    put_tally(pen, verdict->counts[BP_STANDING_KNOWN], "finding", " in the baseline");
    put_tally(pen, suppressions, "suppression", " used");
    const struct bp_counts *totals = &verdict->analysis->totals;
    bp_put(pen, BP_PLAIN, "%s in %s\n",
           verdict->is_scan ? bp_counted(totals->live_blocks, "live block").text
                            : bp_counted(totals->copies, "copy").text,
           bp_counted((int64_t)verdict->analysis->profile->process_count, "process").text);
}

void bp_write_check_text(FILE *out, const struct bp_verdict *verdict)
{
    struct bp_pen pen = {
        .out = out, .profile = verdict->analysis->profile, .colour = bp_wants_colour(out)};
    put_findings(&pen, verdict, BP_STANDING_FAILS);
    put_findings(&pen, verdict, BP_STANDING_TOLERATED);
    size_t reachable =
        verdict->is_scan ? MIN(verdict->analysis->reachable.count, REACHABLE_ROWS) : 0;
    bp_put_reachable(&pen, verdict->analysis, reachable);
    if (reachable && verdict->analysis->notes.count)
        fputc('\n', out);
    size_t note_count = put_other_notes(&pen, verdict);
    if (verdict->finding_count > verdict->counts[BP_STANDING_KNOWN] || note_count || reachable)
        fputc('\n', out);
    put_excuses(&pen, verdict);
    put_obstacles(&pen, verdict);
    put_decision(&pen, verdict);
}
