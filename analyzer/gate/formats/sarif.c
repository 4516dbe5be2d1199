/* SARIF 2.1.0, for code scanning. Sections in comments are those of the OASIS standard. */
#include "analyzer/gate/formats/formats.h"
#include "analyzer/gate/formats/rule_texts.h"
#include "analyzer/gate/formats/wording.h"
#include "analyzer/gate/source_root.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#define SCHEMA_URI                                                                                 \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "SRCROOT"

/* GitHub refuses a whole file if one result has over 10,000 steps. */
enum { MOST_FRAMES = 64, MOST_TRACES = 100 };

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

/* The user's own frames, innermost first, each as {"location": ...}. */
static json_t *frames(const struct bp_verdict *verdict, const struct bp_trace *trace)
{
    json_t *list = json_array();
    struct bp_walk walk = bp_walk_stack(verdict->analysis->profile, trace->stack);
    for (const struct bp_place *place;
         json_array_size(list) < MOST_FRAMES && (place = bp_walk_next(&walk));) {
        if (place->system)
            continue;
        json_t *where = location(verdict, place);
        g_autofree char *text = g_strdup_printf(
            "%s in %s", json_array_size(list) ? "called" : trace->label, place->name);
        json_object_set_new(where, "message", message(text));
        json_array_append_new(list, json_pack("{so}", "location", where));
    }
    return list;
}

static json_t *stack(const struct bp_verdict *verdict, const struct bp_trace *trace)
{
    return json_pack("{so so}", "message", message(trace->label), "frames", frames(verdict, trace));
}

/* GitHub ignores stacks, and shows these: the same frames in the order of execution. NULL if there
 * is none, since a flow may not be empty (3.37.6). */
static json_t *code_flow(const struct bp_verdict *verdict, const struct bp_trace *trace)
{
    json_auto_t *inner_first = frames(verdict, trace), *steps = json_array();
    for (size_t i = json_array_size(inner_first); i--;) {
        json_t *step = json_array_get(inner_first, i);
        if (json_object_get(json_object_get(step, "location"), "physicalLocation"))
            json_array_append(steps, step);
    }
    if (!json_array_size(steps))
        return NULL;
    return json_pack("{so s[{sO}]}", "message", message(trace->label), "threadFlows", "locations",
                     steps);
}

static json_t *for_each_trace(const struct bp_verdict *verdict, const struct bp_finding *finding,
                              json_t *(*describe)(const struct bp_verdict *,
                                                  const struct bp_trace *))
{
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(finding->trace_count, MOST_TRACES); i++) {
        json_t *described = describe(verdict, &finding->traces[i]);
        if (described)
            json_array_append_new(list, described);
    }
    return list;
}

static json_t *result(const struct bp_verdict *verdict, const struct bp_judged *judged)
{
    const struct bp_finding *finding = judged->finding;
    g_autofree char *text =
        g_strdup_printf("%s. %s %s", finding->title, finding->explanation, finding->fix);
    const char *state = judged->standing == BP_STANDING_KNOWN ? "unchanged" : "new";
    return json_pack(
        "{ss si ss so s[o*] so so so s{ss} ss* sI}", "ruleId", bp_finding_kind_names[finding->kind],
        "ruleIndex", finding->kind, "level", bp_judged_level(judged), "message", message(text),
        "locations", finding->place ? location(verdict, finding->place) : NULL, "relatedLocations",
        related_locations(verdict, finding), "stacks", for_each_trace(verdict, finding, stack),
        "codeFlows", for_each_trace(verdict, finding, code_flow), "partialFingerprints",
        "blockprofIdentity/v1", finding->identity, "baselineState",
        verdict->has_baseline ? state : NULL, "occurrenceCount",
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
        g_autofree char *sentence = bp_error_text(&verdict->gaps->items[i]);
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

static json_t *rule(enum bp_finding_kind kind)
{
    const struct bp_rule_text *text = &bp_rule_texts[kind];
    g_autofree char *full = g_strjoin(" ", text->summary, text->cause, NULL);
    return json_pack("{ss so so so}", "id", bp_finding_kind_names[kind], "shortDescription",
                     message(text->summary), "fullDescription", message(full), "help",
                     message(text->help));
}

static json_t *driver(void)
{
    json_t *rules = json_array();
    for (size_t kind = 0; kind < BP_FINDING_KIND_COUNT; kind++)
        json_array_append_new(rules, rule(kind));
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
