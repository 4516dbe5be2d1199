#include "analyzer/views/json_parts.h"

#include "analyzer/analysis/coverage.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>

static void set_integer(json_t *object, const char *name, int64_t value)
{
    json_object_set_new_nocheck(object, name, json_integer(value));
}

json_t *bp_place_json(const struct bp_profile *profile, const struct bp_place *place)
{
    if (!place)
        return json_null();
    const struct bp_module *module = bp_place_module(profile, place);
    char address[24];
    g_snprintf(address, sizeof address, "0x%" PRIx64, profile->frames[place->frame].address);
    return json_pack("{ss* ss* ss* so* ss* ss* ss so* so* so*}", "name",
                     place->function ? place->name : NULL, "function", place->function, "file",
                     place->file, "line", place->line ? json_integer(place->line) : NULL, "source",
                     place->source, "module", module ? module->name : NULL, "address", address,
                     "inlined", place->inlined ? json_true() : NULL, "system",
                     place->system ? json_true() : NULL, "line_is_blocks",
                     place->line_is_blocks ? json_true() : NULL);
}

json_t *bp_stack_json(const struct bp_profile *profile, int32_t stack)
{
    if (stack == BP_NONE)
        return json_null();
    json_t *places = json_array();
    struct bp_walk walk = bp_walk_stack(profile, stack);
    for (const struct bp_place *place; (place = bp_walk_next(&walk));)
        json_array_append_new(places, bp_place_json(profile, place));
    return places;
}

json_t *bp_trail_json(const struct bp_profile *profile, const struct bp_hops *trail)
{
    json_t *stacks = json_array();
    for (size_t hop = 0; hop < bp_hop_count(trail); hop++)
        json_array_append_new(stacks, bp_stack_json(profile, trail->stacks[hop]));
    return stacks;
}

static json_t *times_json(const struct bp_times *times)
{
    if (!times->samples)
        return json_null();
    return json_pack("{sf sf sI sI sb}", "p50", times->p50_us, "p99", times->p99_us, "total",
                     BP_INT(times->total_us), "samples", BP_INT(times->samples), "sampled",
                     times->is_estimate);
}

static json_t *captures_json(const struct bp_literal *literal)
{
    json_t *captures = json_array();
    for (size_t i = 0; i < literal->capture_count; i++) {
        const struct bp_capture *capture = &literal->captures[i];
        json_t *entry = json_pack("{ss ss ss sI sI ss* ss*}", "name", capture->name, "type",
                                  capture->type, "kind", bp_capture_kind_names[capture->kind],
                                  "offset", BP_INT(capture->offset), "size", BP_INT(capture->size),
                                  "bulk_name", capture->bulk_name, "bulk_type", capture->bulk_type);
        if (capture->bulk_name)
            set_integer(entry, "bulk_size", capture->bulk_size);
        if (capture->cell_size)
            set_integer(entry, "cell_size", capture->cell_size);
        json_array_append_new(captures, entry);
    }
    return captures;
}

json_t *bp_literal_json(const struct bp_profile *profile, int32_t index)
{
    if (index == BP_NONE)
        return json_null();
    const struct bp_literal *literal = &profile->literals[index];
    return json_pack("{ss ss* so sI ss? sb so?}", "name", literal->name, "owner", literal->owner,
                     "location", bp_place_json(profile, literal->place), "size",
                     BP_INT(literal->size), "signature", literal->type, "guarded", literal->guarded,
                     "captures", literal->described ? captures_json(literal) : NULL);
}

static json_t *counts_json(const struct bp_counts *counts)
{
    json_t *object = json_object();
#define SET(member) set_integer(object, #member, counts->member)
    SET(copies), SET(nested_copies), SET(cell_moves), SET(bytes), SET(cell_bytes);
    SET(retains), SET(releases), SET(global_copies);
    SET(invocations), SET(stack_invocations), SET(guarded_copies);
    SET(freed), SET(freed_at_once), SET(freed_uninvoked), SET(freed_elsewhere);
    SET(live_blocks), SET(live_cells), SET(live_bytes), SET(reachable_blocks), SET(reachable_bytes);
    SET(leaked_blocks), SET(leaked_cells), SET(leaked_bytes);
    SET(at_peak_blocks), SET(at_peak_bytes);
#undef SET
    return object;
}

static json_t *parts_json(const struct bp_profile *profile, const struct bp_hot_spot *spot)
{
    json_t *parts = json_array();
    for (size_t i = 0; i < spot->part_count; i++) {
        const struct bp_spot_part *part = &spot->parts[i];
        json_array_append_new(
            parts,
            json_pack("{sI sI ss sb ss*}", "size", BP_INT(part->size), "count", BP_INT(part->count),
                      "kind", part->cell ? "cell" : "block", "nested", part->nested, "name",
                      part->cell ? NULL : bp_literal_name(profile, part->literal)));
    }
    return parts;
}

json_t *bp_hot_spot_json(const struct bp_profile *profile, const struct bp_hot_spot *spot)
{
    const struct bp_counts *counts = &spot->counts;
    const struct bp_place *callee = bp_stack_callee(profile, spot->stack);
    json_t *per_copy = counts->guarded_copies
                           ? json_real((double)counts->invocations / (double)counts->guarded_copies)
                           : json_null();
    json_t *object = json_pack("{so ss* so}", "location", bp_place_json(profile, spot->place),
                               "through", callee ? callee->function : NULL, "literal",
                               bp_literal_json(profile, spot->literal));
    json_object_update_new(object, counts_json(counts));
    json_object_update_new(
        object, json_pack("{so sI sb so sI so}", "invocations_per_copy", per_copy, "peak_blocks",
                          BP_INT(spot->peak_blocks), "peak_is_exact", spot->peak_is_exact, "sizes",
                          parts_json(profile, spot), "stack_count", BP_INT(spot->stack_count),
                          "stack", bp_stack_json(profile, spot->stack)));
    json_object_update_new(object, json_pack("{so so so so}", "queued_from",
                                             bp_trail_json(profile, bp_spot_trail(spot)), "wrapper",
                                             bp_place_json(profile, bp_spot_wrapper(profile, spot)),
                                             "wait_us", times_json(&spot->times[BP_TIME_WAIT]),
                                             "run_us", times_json(&spot->times[BP_TIME_RUN])));
    return object;
}

json_t *bp_advice_json(const struct bp_profile *profile, const struct bp_advice *advice)
{
    return json_pack("{ss ss ss ss sI sI so so}", "kind", advice->kind, "title", advice->title,
                     "action", advice->action, "saving", advice->saving, "saved_copies",
                     BP_INT(advice->saved_copies), "saved_bytes", BP_INT(advice->saved_bytes),
                     "location", bp_place_json(profile, advice->place), "literal",
                     bp_literal_json(profile, advice->literal));
}

static json_t *unchecked_json(const struct bp_profile *profile, const struct bp_process *process)
{
    json_t *kinds = json_array();
    unsigned unchecked = bp_unchecked_kinds(profile, process);
    for (enum bp_finding_kind kind = 0; kind < BP_FINDING_KIND_COUNT; kind++) {
        if (bp_kinds_have(unchecked, kind))
            json_array_append_new(kinds, json_string(bp_finding_kind_names[kind]));
    }
    return kinds;
}

json_t *bp_process_json(const struct bp_profile *profile, const struct bp_process *process)
{
    json_t *argv = json_array(), *caveats = json_array(), *timeline = json_array();
    for (size_t i = 0; i < process->argc; i++)
        json_array_append_new(argv, json_string(process->argv[i]));
    for (enum bp_caveat caveat = 0; caveat < BP_CAVEAT_COUNT; caveat++) {
        if (bp_process_has(process, caveat))
            json_array_append_new(caveats, json_string(bp_caveat_names[caveat]));
    }
    for (size_t i = 0; i < process->sample_count; i++) {
        const struct bp_sample *sample = &process->timeline[i];
        json_array_append_new(timeline, json_pack("[III]", BP_INT(sample->us),
                                                  BP_INT(sample->blocks), BP_INT(sample->bytes)));
    }
    json_t *object = json_pack("{ss so ss sb so so}", "name", process->name, "argv", argv, "ending",
                               bp_ending_names[process->ending], "verdict", process->verdict,
                               "caveats", caveats, "unchecked", unchecked_json(profile, process));
#define SET(member) set_integer(object, #member, process->member)
    SET(pid), SET(ppid), SET(started_us), SET(duration_us), SET(status), SET(dropped);
    SET(guarded), SET(unguarded), SET(peak_blocks), SET(peak_bytes), SET(peak_us);
#undef SET
    json_object_set_new(object, "timeline", timeline);
    return object;
}

json_t *bp_note_json(const struct bp_note *note)
{
    return json_pack("{ss ss ss}", "kind", note->kind, "text", note->text, "mend", note->mend);
}

json_t *bp_totals_json(const struct bp_analysis *analysis)
{
    const struct bp_profile *profile = analysis->profile;
    json_t *totals = counts_json(&analysis->totals);
    set_integer(totals, "peak_blocks", analysis->highest->peak_blocks);
    set_integer(totals, "peak_bytes", analysis->highest->peak_bytes);
    set_integer(totals, "wait_us", analysis->totals.wait_us);
    set_integer(totals, "run_us", analysis->totals.run_us);
    set_integer(totals, "copying_stacks", analysis->copying_stacks);
    set_integer(totals, "processes", (int64_t)profile->process_count);
    set_integer(totals, "verdicts", (int64_t)analysis->verdict_count);
    set_integer(totals, "duration_us", analysis->duration_us);
    return totals;
}

json_t *bp_notes_json(const struct bp_notes *notes)
{
    json_t *list = json_array();
    for (size_t i = 0; i < notes->count; i++)
        json_array_append_new(list, bp_note_json(&notes->items[i]));
    return list;
}
