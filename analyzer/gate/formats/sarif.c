/* SARIF 2.1.0, for code scanning. Sections in comments are those of the OASIS standard. */
#include "analyzer/gate/formats/formats.h"
#include "analyzer/gate/formats/wording.h"
#include "analyzer/gate/source_root.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#define SCHEMA_URI                                                                                 \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "SRCROOT"

enum { MOST_FRAMES = 64 };

static const char *const descriptions[BP_FINDING_KIND_COUNT] = {
    [BP_FINDING_STACK_ESCAPE] = "A stack block is used after its frame ended.",
    [BP_FINDING_USE_AFTER_RELEASE] = "A block is invoked or copied after its last release.",
    [BP_FINDING_OVER_RELEASE] = "A block is released after its last release.",
    [BP_FINDING_RETAIN_CYCLE] = "Leaked blocks hold themselves or each other.",
    [BP_FINDING_LEAK] = "Nothing reaches these heap blocks.",
    [BP_FINDING_ABANDONED] = "Only a library's tables reach a handler and the owner that it holds.",
    [BP_FINDING_POSSIBLE_LEAK] =
        "Nothing visible reaches these blocks, but they may have an owner.",
    [BP_FINDING_DANGLING_CAPTURE] = "A captured pointer aims at a frame that has ended.",
    [BP_FINDING_STACK_RELEASE] = "Block_release is called on a stack block.",
    [BP_FINDING_REACHABLE] = "These heap blocks are still held.",
};

/* Braces would be placeholders (3.11.5), and brackets would be links (3.11.6). */
static json_t *message(const char *text)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (; *text; text++) {
        if (strchr("{}[]", *text))
            g_string_append_c(plain, strchr("{}", *text) ? *text : '\\');
        g_string_append_c(plain, *text);
    }
    return json_pack("{ss}", "text", plain->str);
}

static json_t *artifact(const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    if (g_path_is_absolute(path))
        return json_pack("{ss+}", "uri", "file://", escaped);
    return json_pack("{ss ss}", "uri", escaped, "uriBaseId", ROOT_ID);
}

/* Code with no known source lies in its binary: GitHub refuses a result that lies nowhere. */
static json_t *physical_location(const struct bp_verdict *verdict, const struct bp_place *place)
{
    const struct bp_module *module = bp_place_module(verdict->analysis->profile, place);
    if (!place->file && !module)
        return NULL;
    g_autofree char *path =
        bp_path_from_root(verdict->source_root, place->file ? place->file : module->path);
    return json_pack("{so so*}", "artifactLocation", artifact(path), "region",
                     place->line ? json_pack("{si}", "startLine", place->line) : NULL);
}

static json_t *location(const struct bp_verdict *verdict, const struct bp_place *place)
{
    return json_pack("{so* s[{ss ss}]}", "physicalLocation", physical_location(verdict, place),
                     "logicalLocations", "fullyQualifiedName", place->name, "kind", "function");
}

static void add_related(json_t *list, const struct bp_verdict *verdict,
                        const struct bp_place *place, const char *text)
{
    if (!place)
        return;
    json_t *related = location(verdict, place);
    json_object_set_new(related, "id", json_integer((json_int_t)json_array_size(list)));
    json_object_set_new(related, "message", message(text));
    json_array_append_new(list, related);
}

static json_t *related_locations(const struct bp_verdict *verdict, const struct bp_finding *finding)
{
    json_t *list = json_array();
    if (finding->literal != BP_NONE)
        add_related(list, verdict, verdict->analysis->profile->literals[finding->literal].place,
                    "the block");
    for (size_t i = 0; i < finding->ledger_count; i++) {
        const struct bp_ledger_line *line = &finding->ledger[i];
        g_autofree char *text = g_strdup_printf("%+" PRId64 " %s", line->change, line->label);
        add_related(list, verdict, line->place, text);
    }
    for (size_t i = 0; !finding->ledger_count && i < finding->trace_count; i++)
        add_related(list, verdict, finding->traces[i].place, finding->traces[i].label);
    return list;
}

static json_t *stack(const struct bp_verdict *verdict, const struct bp_trace *trace)
{
    json_t *frames = json_array();
    struct bp_walk walk = bp_walk_stack(verdict->analysis->profile, trace->stack);
    for (const struct bp_place *place;
         json_array_size(frames) < MOST_FRAMES && (place = bp_walk_next(&walk));) {
        if (!place->system)
            json_array_append_new(frames, json_pack("{so}", "location", location(verdict, place)));
    }
    return json_pack("{so so}", "message", message(trace->label), "frames", frames);
}

static json_t *stacks(const struct bp_verdict *verdict, const struct bp_finding *finding)
{
    json_t *list = json_array();
    for (size_t i = 0; i < finding->trace_count; i++)
        json_array_append_new(list, stack(verdict, &finding->traces[i]));
    return list;
}

static json_t *result(const struct bp_verdict *verdict, const struct bp_judged *judged)
{
    const struct bp_finding *finding = judged->finding;
    g_autofree char *text =
        g_strdup_printf("%s. %s %s", finding->title, finding->explanation, finding->fix);
    const char *state = judged->standing == BP_STANDING_KNOWN ? "unchanged" : "new";
    return json_pack("{ss si ss so s[o*] so so s{ss} ss* sI}", "ruleId",
                     bp_finding_kind_names[finding->kind], "ruleIndex", finding->kind, "level",
                     bp_judged_level(judged), "message", message(text), "locations",
                     finding->place ? location(verdict, finding->place) : NULL, "relatedLocations",
                     related_locations(verdict, finding), "stacks", stacks(verdict, finding),
                     "partialFingerprints", "blockprofIdentity/v1", finding->identity,
                     "baselineState", verdict->has_baseline ? state : NULL, "occurrenceCount",
                     (json_int_t)MAX(finding->count, 1));
}

static void notify(json_t *list, const char *level, const char *text)
{
    json_array_append_new(list, json_pack("{ss so}", "level", level, "message", message(text)));
}

static json_t *invocation(const struct bp_verdict *verdict)
{
    json_t *list = json_array();
    for (size_t i = 0; i < verdict->gaps->count; i++) {
        g_autofree char *sentence = bp_gap_sentence(&verdict->gaps->items[i]);
        notify(list, "error", sentence);
    }
    /* At the level "error", a notification would say that the run itself had failed (3.20.21). */
    for (size_t i = 0; i < verdict->budget_count; i++)
        notify(list, verdict->budgets[i].broken ? "warning" : "note", verdict->budgets[i].summary);
    if (verdict->command_failure)
        notify(list, "warning", verdict->command_failure);
    return json_pack("{sb si so}", "executionSuccessful", verdict->gaps->count == 0, "exitCode",
                     verdict->status, "toolExecutionNotifications", list);
}

static json_t *driver(void)
{
    json_t *rules = json_array();
    for (size_t kind = 0; kind < BP_FINDING_KIND_COUNT; kind++)
        json_array_append_new(rules, json_pack("{ss so}", "id", bp_finding_kind_names[kind],
                                               "shortDescription", message(descriptions[kind])));
    return json_pack("{ss ss so}", "name", "blockprof", "version", BLOCKPROF_VERSION, "rules",
                     rules);
}

void bp_write_sarif(FILE *out, const struct bp_verdict *verdict)
{
    json_t *results = json_array();
    for (size_t i = 0; i < verdict->finding_count; i++)
        json_array_append_new(results, result(verdict, &verdict->findings[i]));
    g_autofree char *root = g_build_path("/", verdict->source_root, "/", NULL);
    json_t *log =
        json_pack("{ss ss s[{s{so} s{so} s[o] so}]}", "$schema", SCHEMA_URI, "version", "2.1.0",
                  "runs", "tool", "driver", driver(), "originalUriBaseIds", ROOT_ID, artifact(root),
                  "invocations", invocation(verdict), "results", results);
    json_dumpf(log, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(log);
}
