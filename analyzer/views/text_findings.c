#include "analyzer/views/text_findings.h"

#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>

enum { INDENT = 2, DETAIL = 6, CALLERS = 6, TRACES = 3, ROWS = 12 };

static enum bp_ink ink_of(enum bp_severity severity)
{
    return severity == BP_SEVERITY_ERROR     ? BP_RED
           : severity == BP_SEVERITY_WARNING ? BP_YELLOW
                                             : BP_BOLD;
}

static void put_title(const struct bp_pen *pen, const struct bp_finding *finding)
{
    bp_put(pen, ink_of(finding->severity), "%s[%s]", bp_severity_names[finding->severity],
           bp_finding_kind_names[finding->kind]);
    bp_put(pen, BP_BOLD, ": %s", finding->title);
    if (finding->misuse && finding->count > 1)
        bp_put(pen, BP_PLAIN, " (%s)", bp_counted(finding->count, "time").text);
}

void bp_put_finding_line(const struct bp_pen *pen, const struct bp_finding *finding)
{
    put_title(pen, finding);
    bp_put(pen, BP_PLAIN, ": ");
    bp_put_place(pen, finding->place);
    bp_put(pen, BP_PLAIN, "\n");
}

/* The whole path, so that a terminal or an editor can open it. */
static void put_address(const struct bp_pen *pen, const struct bp_finding *finding)
{
    const struct bp_place *place = finding->place;
    if (!place || !place->line)
        return;
    bp_put(pen, BP_DIM, "%*s--> ", INDENT, "");
    bp_put(pen, BP_CYAN, "%s:%d", place->file, place->line);
    bp_put(pen, BP_PLAIN, "\n");
}

static void put_literal(const struct bp_pen *pen, const struct bp_finding *finding)
{
    if (finding->is_swift && finding->place &&
        (!finding->trace_count || finding->traces->place->source != finding->place->source))
        bp_put_source(pen, DETAIL, finding->place);
    if (!finding->misuse || finding->literal == BP_NONE)
        return;
    const struct bp_literal *literal = &pen->profile->literals[finding->literal];
    bp_put(pen, BP_PLAIN, "%*sthe %s\n", INDENT, "", literal->name);
    bp_put_source(pen, DETAIL, literal->place);
}

static void put_trace(const struct bp_pen *pen, const struct bp_finding *finding,
                      const struct bp_trace *trace)
{
    bool leads = trace->role == finding->traces[0].role;
    bp_put(pen, BP_PLAIN, "%*s%s at ", INDENT, "", trace->label);
    bp_put_place(pen, trace->place);
    const struct bp_place *callee = bp_stack_callee(pen->profile, trace->stack);
    if (callee && callee->function && !finding->is_swift)
        bp_put(pen, BP_PLAIN, ", through %s", callee->name);
    if (leads && trace->count > 1)
        bp_put(pen, BP_DIM, " (%s)", bp_counted(trace->count, "time").text);
    bp_put(pen, BP_PLAIN, "\n");
    bp_put_source(pen, DETAIL, trace->place);
    bp_put_callers(pen, DETAIL, trace->stack, leads ? CALLERS : CALLERS / 2);
    bp_put_trail(pen, DETAIL, trace->queued_from, CALLERS / 2);
}

static void put_traces(const struct bp_pen *pen, const struct bp_finding *finding)
{
    for (size_t first = 0, end = 0; first < finding->trace_count; first = end) {
        while (end < finding->trace_count &&
               finding->traces[end].role == finding->traces[first].role)
            end++;
        size_t shown = bp_details_shown(pen, end - first, TRACES);
        for (size_t i = 0; i < shown; i++)
            put_trace(pen, finding, &finding->traces[first + i]);
        bp_put_omitted(pen, DETAIL, end - first, shown, "more place");
    }
}

static void put_cycle(const struct bp_pen *pen, const struct bp_finding *finding)
{
    if (!finding->cycle.count)
        return;
    bp_put(pen, BP_PLAIN, "%*sthe cycle:\n", INDENT, "");
    size_t shown = bp_details_shown(pen, finding->cycle.count, ROWS);
    for (size_t i = 0; i < shown; i++) {
        bp_put(pen, BP_DIM, "%*s%s", DETAIL, "", i ? "|   " : ".-> ");
        bp_put(pen, BP_BOLD, "%s", finding->cycle.items[i].name);
        bp_put(pen, BP_PLAIN, "\n");
        bp_put(pen, BP_DIM, "%*s%s", DETAIL, "",
               i + 1 < finding->cycle.count ? "|     " : "'---- ");
        bp_put(pen, BP_PLAIN, "%s\n", finding->cycle.items[i].edge);
    }
    bp_put_omitted(pen, DETAIL, finding->cycle.count, shown, "more step");
}

void bp_put_paths(const struct bp_pen *pen, const struct bp_finding *finding, int indent)
{
    size_t shown = bp_details_shown(pen, finding->path_count, TRACES);
    for (size_t i = 0; i < shown; i++) {
        const struct bp_path *path = &finding->paths[i];
        bp_put(pen, BP_PLAIN, "%*s%s", indent, "", path->text);
        if (finding->path_count > 1)
            bp_put(pen, BP_DIM, " (%s, %s)", bp_number(path->count).text,
                   bp_bytes(path->retained_bytes).text);
        bp_put(pen, BP_PLAIN, "\n");
    }
    bp_put_omitted(pen, DETAIL, finding->path_count, shown, "more path");
}

static void put_members(const struct bp_pen *pen, const struct bp_finding *finding)
{
    size_t shown = bp_details_shown(pen, finding->member_count, ROWS);
    for (size_t i = 0; i < shown; i++) {
        const struct bp_member *member = &finding->members[i];
        bool is_held = member->role == BP_ROLE_INDIRECT;
        if (i == 0)
            bp_put(pen, BP_PLAIN, "%*s%s:\n", INDENT, "",
                   finding->kind == BP_FINDING_REACHABLE ? "alive" : "lost");
        else if (is_held && member[-1].role != BP_ROLE_INDIRECT)
            bp_put(pen, BP_PLAIN, "%*sand kept alive by that:\n", INDENT, "");
        bp_put(pen, BP_PLAIN, "%*s%s x %s", DETAIL, "", bp_number(member->count).text,
               member->name);
        bp_put(pen, BP_DIM, " (%s)", bp_bytes(member->bytes).text);
        bp_put(pen, BP_PLAIN, "\n");
    }
    bp_put_omitted(pen, DETAIL, finding->member_count, shown, "more kind");
}

static void put_ledger_line(const struct bp_pen *pen, const struct bp_ledger_line *line,
                            int change_width, int label_width)
{
    g_autofree char *change =
        g_strconcat(line->change > 0 ? "+" : "", bp_number(line->change).text, NULL);
    bp_put(pen, BP_PLAIN, "%*s%*s  %-*s  ", DETAIL, "", change_width, change, label_width,
           line->label);
    bp_put_place(pen, line->place);
    if (line->unbalanced)
        bp_put(pen, BP_RED, "  <- %sunbalanced", line->doubtful ? "may be " : "");
    bp_put(pen, BP_PLAIN, "\n");
}

/* A ledger of first copies alone would only repeat the traces. */
static void put_ledger(const struct bp_pen *pen, const struct bp_finding *finding)
{
    if (finding->ledger_count < 2 ||
        finding->ledger[finding->ledger_count - 1].kind == BP_SITE_COPY)
        return;
    int change_width = 0, label_width = 0;
    for (size_t i = 0; i < finding->ledger_count; i++) {
        change_width =
            MAX(change_width, 1 + (int)strlen(bp_number(ABS(finding->ledger[i].change)).text));
        label_width = MAX(label_width, (int)strlen(finding->ledger[i].label));
    }
    bp_put(pen, BP_PLAIN, "%*sreferences taken and given back:\n", INDENT, "");
    size_t shown = 0;
    for (size_t i = 0; i < finding->ledger_count; i++) {
        if (i >= bp_details_shown(pen, finding->ledger_count, ROWS) &&
            !finding->ledger[i].unbalanced)
            continue;
        put_ledger_line(pen, &finding->ledger[i], change_width, label_width);
        shown++;
    }
    bp_put_omitted(pen, DETAIL, finding->ledger_count, shown, "more place");
    bp_put_omitted(pen, DETAIL, (size_t)finding->unlisted_events, 0, "unlisted event");
}

static void put_processes(const struct bp_pen *pen, const struct bp_finding *finding)
{
    if (pen->profile->process_count < 2 || !finding->process_count)
        return;
    const struct bp_process *first = &pen->profile->processes[finding->processes[0]];
    bp_put(pen, BP_PLAIN, "%*sin %s (pid %" PRId64 ")", INDENT, "", first->name, first->pid);
    if (finding->process_count > 1)
        bp_put(pen, BP_PLAIN, " and %s",
               bp_counted((int64_t)finding->process_count - 1, "other process").text);
    bp_put(pen, BP_PLAIN, "\n");
}

void bp_put_finding(const struct bp_pen *pen, const struct bp_finding *finding)
{
    bp_put(pen, BP_PLAIN, "\n");
    put_title(pen, finding);
    bp_put(pen, BP_PLAIN, "\n");
    put_address(pen, finding);
    bp_put_paragraph(pen, INDENT, BP_PLAIN, "", finding->explanation);
    bp_put(pen, BP_PLAIN, "\n");
    put_literal(pen, finding);
    put_traces(pen, finding);
    put_cycle(pen, finding);
    if (finding->path_count)
        bp_put(pen, BP_PLAIN, "%*sheld by:\n", INDENT, "");
    bp_put_paths(pen, finding, DETAIL);
    put_ledger(pen, finding);
    put_members(pen, finding);
    if (finding->test) {
        const char *closure_end = g_strrstr(finding->test->name, " in ");
        bp_put(pen, BP_PLAIN, "%*sin the test %s\n", INDENT, "",
               closure_end ? closure_end + strlen(" in ") : finding->test->name);
    }
    put_processes(pen, finding);
    bp_put(pen, BP_PLAIN, "\n");
    bp_put_paragraph(pen, INDENT, BP_GREEN, "fix: ", finding->fix);
}

void bp_put_finding_tally(const struct bp_pen *pen, const struct bp_findings *findings)
{
    int64_t counts[BP_SEVERITY_NOTE + 1] = {0};
    for (size_t i = 0; i < findings->count; i++)
        counts[findings->items[i].severity]++;
    if (!findings->count)
        bp_put(pen, BP_GREEN, "no findings");
    const char *separator = "";
    for (size_t severity = 0; severity < G_N_ELEMENTS(counts); severity++) {
        if (!counts[severity])
            continue;
        bp_put(pen, BP_PLAIN, "%s", separator);
        bp_put(pen, ink_of(severity), "%s",
               bp_counted(counts[severity], bp_severity_names[severity]).text);
        separator = ", ";
    }
}

void bp_put_notes(const struct bp_pen *pen, const struct bp_notes *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        g_autofree char *text = g_strjoin(" ", notes->items[i].text, notes->items[i].mend, NULL);
        bp_put_paragraph(pen, 0, BP_YELLOW, "note: ", text);
    }
}
