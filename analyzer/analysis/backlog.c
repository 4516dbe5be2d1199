#include "analyzer/analysis/backlog.h"

#include "analyzer/base/array.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"

enum { LEAST_PEAK = 16, LEAST_WAIT_US = 20000, LEAST_NEVER_RUN = 100 };

/* The work that one line queues. */
struct backlog {
    const struct bp_hot_spot *spot;
    struct bp_hot_spot jobs; /* its copies of one literal, without the blocks that wrap them */
    int64_t waiting;         /* at the end */
    int64_t retained_bytes;  /* by what is alive at the end; 0 if unknown */
    bool is_suspended;       /* the queue that holds them */
};

/* A library that wraps each job in a block of its own may never call that one. */
static int32_t job_literal(const struct bp_profile *profile, const struct bp_hot_spot *spot)
{
    int32_t literal = spot->literal;
    int64_t most = 0;
    for (size_t i = 0; i < spot->site_count; i++) {
        const struct bp_site *site = &profile->sites[spot->sites[i]];
        const struct bp_place *written = bp_literal_place(profile, site->literal);
        const struct bp_module *module = written ? bp_place_module(profile, written) : NULL;
        int64_t weight = site->invocations + (module && !module->system ? site->count : 0);
        if (site->kind == BP_SITE_COPY && site->parent == BP_NONE && weight > most) {
            most = weight;
            literal = site->literal;
        }
    }
    return literal;
}

static bool is_on_suspended_queue(const struct bp_leak *holding)
{
    for (size_t i = 0; i < holding->path_length; i++) {
        if (g_strcmp0(holding->path[i].type, BP_SUSPENDED_QUEUE) == 0)
            return true;
    }
    return false;
}

/* "outbox -> suspended queue -> block", or NULL. */
static const char *path_to_queue(const struct bp_findings *reachable, int32_t stack)
{
    for (size_t i = 0; i < reachable->count; i++) {
        const struct bp_finding *kept = &reachable->items[i];
        bool was_copied_there = false;
        for (size_t at = 0; at < kept->stack_count; at++)
            was_copied_there |= kept->stacks[at] == stack;
        for (size_t at = 0; was_copied_there && at < kept->path_count; at++) {
            if (strstr(kept->paths[at].text, BP_SUSPENDED_QUEUE))
                return kept->paths[at].text;
        }
    }
    return NULL;
}

static void add_holdings(const struct bp_profile *profile, const struct bp_hot_spots *spots,
                         struct backlog *backlogs)
{
    if (!profile->leak_count)
        return;
    g_autofree struct backlog **by_site = g_new0(struct backlog *, profile->site_count + 1);
    for (size_t i = 0; i < spots->count; i++) {
        for (size_t at = 0; at < spots->items[i].site_count; at++)
            by_site[spots->items[i].sites[at]] = &backlogs[i];
    }
    for (size_t i = 0; i < profile->leak_count; i++) {
        const struct bp_leak *holding = &profile->leaks[i];
        struct backlog *backlog = holding->member_count ? by_site[holding->members->site] : NULL;
        if (!backlog || holding->fate != BP_FATE_REACHABLE)
            continue;
        backlog->retained_bytes += holding->retained_bytes;
        backlog->is_suspended |= is_on_suspended_queue(holding);
    }
}

static void count_jobs(const struct bp_analysis *analysis, struct backlog *backlog)
{
    const struct bp_profile *profile = analysis->profile;
    const struct bp_hot_spot *spot = backlog->spot;
    struct bp_hot_spot *jobs = &backlog->jobs;
    g_autofree int32_t *sites = g_new(int32_t, spot->site_count);
    jobs->literal = job_literal(profile, spot);
    for (size_t i = 0; i < spot->site_count && jobs->literal != BP_NONE; i++) {
        const struct bp_site *site = &profile->sites[spot->sites[i]];
        if (site->kind != BP_SITE_COPY || site->literal != jobs->literal)
            continue;
        sites[jobs->site_count++] = spot->sites[i];
        jobs->counts.copies += site->count;
        if (profile->literals[site->literal].guarded)
            backlog->waiting += MAX(site->uninvoked - analysis->leaked_by_site[spot->sites[i]], 0);
    }
    jobs->sites = sites;
    bp_find_peak(profile, jobs);
    jobs->sites = NULL;
}

/* A table of handlers also holds blocks that have yet to run. Where nothing ran, only the name of
 * the function that took them tells the two apart. */
static bool *find_submitted_literals(const struct bp_profile *profile)
{
    bool *submitted = g_new0(bool, profile->literal_count + 1);
    for (size_t i = 0; i < profile->site_count; i++) {
        const struct bp_site *site = &profile->sites[i];
        if (site->literal == BP_NONE ||
            (site->kind != BP_SITE_COPY && site->kind != BP_SITE_RETAIN))
            continue;
        const struct bp_place *callee = bp_stack_callee(profile, site->stack);
        submitted[site->literal] |= callee && (g_str_has_suffix(callee->name, "_async") ||
                                               g_str_has_suffix(callee->name, "Queue.async"));
    }
    return submitted;
}

static bool is_backlog(const struct backlog *backlog, bool submitted)
{
    const struct bp_times *wait = &backlog->spot->times[BP_TIME_WAIT];
    return (backlog->waiting && backlog->is_suspended) ||
           (submitted && backlog->waiting >= LEAST_NEVER_RUN) ||
           (backlog->jobs.peak_blocks >= LEAST_PEAK && wait->p99_us >= LEAST_WAIT_US &&
            (submitted || wait->behind != BP_NONE));
}

static void tell_of_waits(GString *text, const struct bp_profile *profile,
                          const struct bp_hot_spot *spot)
{
    const struct bp_times *wait = &spot->times[BP_TIME_WAIT];
    if (!wait->samples)
        return;
    g_string_append_printf(
        text, "Those that ran waited %s at the median, and %s at the 99th percentile. ",
        bp_elapsed(wait->p50_us).text, bp_elapsed(wait->p99_us).text);
    if (wait->behind == BP_NONE)
        return;
    const struct bp_place *place = profile->sites[wait->behind].charged;
    struct bp_times run = bp_times_of(profile, &wait->behind, 1, BP_TIME_RUN);
    g_autofree char *label = bp_place_label(profile, place);
    g_string_append_printf(text, "Meanwhile their thread ran %s from %s, for %s each. ",
                           bp_place_compare(place, spot->place) ? "the blocks" : "earlier blocks",
                           label, bp_elapsed(run.p50_us).text);
}

static const char *explain(const struct bp_analysis *analysis, const struct backlog *backlog)
{
    struct bp_profile *profile = analysis->profile;
    g_autoptr(GString) text = g_string_new(NULL);
    tell_of_waits(text, profile, backlog->spot);
    if (backlog->waiting)
        g_string_append_printf(text, "At the end %s had not run",
                               bp_counted(backlog->waiting, "block").text);
    if (backlog->waiting && backlog->retained_bytes)
        g_string_append_printf(text, ", and kept %s alive", bp_bytes(backlog->retained_bytes).text);
    if (backlog->waiting)
        g_string_append(text, ". ");
    const char *path = path_to_queue(&analysis->reachable, backlog->spot->stack);
    if (path)
        g_string_append_printf(text, "The queue is at %s. ", path);
    g_string_append(text, backlog->is_suspended
                              ? "Resume the queue, or stop giving it work while it is suspended."
                              : "Make this line wait or drop work when the queue is long, or move "
                                "the slow work to a queue of its own.");
    return bp_profile_text(profile, text->str);
}

static struct bp_advice advice_on(const struct bp_analysis *analysis, const struct backlog *backlog)
{
    struct bp_profile *profile = analysis->profile;
    const struct bp_hot_spot *spot = backlog->spot, *jobs = &backlog->jobs;
    int64_t each = spot->counts.bytes / jobs->counts.copies;
    int64_t bytes =
        MAX(MIN(jobs->peak_blocks, jobs->counts.copies) * each, backlog->retained_bytes);
    const char *title =
        backlog->is_suspended && backlog->waiting
            ? bp_profile_format(profile, "backlog: a suspended queue was left with %s in it",
                                bp_counted(backlog->waiting, "block").text)
            : bp_profile_format(profile, "backlog: %s%s piled up waiting to be run",
                                jobs->peak_is_exact ? "" : "at least ",
                                bp_counted(jobs->peak_blocks, "block").text);
    return (struct bp_advice){
        .kind = BP_ADVICE_BACKLOG,
        .title = title,
        .action = explain(analysis, backlog),
        .saving = bp_profile_format(profile, "the %s that they held", bp_bytes(bytes).text),
        .place = spot->place,
        .literal = jobs->literal,
        .stack = spot->stack,
        .saved_bytes = bytes,
    };
}

void bp_advise_on_backlogs(struct bp_analysis *analysis)
{
    struct bp_profile *profile = analysis->profile;
    struct bp_hot_spots regrouped = {0}, *spots = &analysis->hot_spots;
    if (analysis->options.grouping != BP_GROUP_BY_SITE) {
        regrouped = bp_find_hot_spots(profile, analysis->leaked_by_site, BP_GROUP_BY_SITE,
                                      BP_RANK_BY_COPIES);
        spots = &regrouped;
    }
    g_autofree struct backlog *backlogs = g_new0(struct backlog, spots->count + 1);
    g_autofree bool *submitted = find_submitted_literals(profile);
    add_holdings(profile, spots, backlogs);
    for (size_t i = 0; i < spots->count; i++) {
        backlogs[i].spot = &spots->items[i];
        count_jobs(analysis, &backlogs[i]);
        if (backlogs[i].jobs.counts.copies &&
            is_backlog(&backlogs[i], submitted[backlogs[i].jobs.literal]))
            *BP_APPEND(analysis->advice, analysis->advice_count) =
                advice_on(analysis, &backlogs[i]);
    }
    bp_hot_spots_clear(&regrouped);
}
