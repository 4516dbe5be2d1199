#include "analyzer/gate/baseline.h"

#include "analyzer/base/array.h"
#include "analyzer/base/json_size.h"
#include "analyzer/base/text.h"
#include "analyzer/gate/policy.h"
#include "analyzer/gate/text_file.h"

#include <jansson.h>

#define FORMAT_NAME "blockprof-baseline"
enum { FORMAT_VERSION = 1, MAX_PARSE_BYTES = 256 << 20 };

static const char *const trait_names[BP_SAVED_TRAITS] = {BP_TRAITS(BP_NAME)};

static bool read_entry(struct bp_traits *entry, const json_t *object, struct bp_error *err)
{
    for (size_t i = 0; i < BP_SAVED_TRAITS; i++) {
        const json_t *value = json_object_get(object, trait_names[i]);
        if (json_is_string(value))
            entry->values[i] = bp_printable(json_string_value(value), json_string_length(value));
        else if (value && !json_is_null(value))
            return bp_fail(err, "its \"%s\" is not a string", trait_names[i]);
    }
    const char *kind = entry->values[BP_TRAIT_KIND];
    if (!kind)
        return bp_fail(err, "it has no \"kind\"");
    if (bp_kind_named(kind) != BP_NONE)
        return true;
    bp_fail(err, "'%.80s' is not a kind of finding", kind);
    return bp_offer_kinds("", err);
}

static bool check_header(const json_t *document, struct bp_error *err)
{
    if (g_strcmp0(json_string_value(json_object_get(document, "format")), FORMAT_NAME) != 0) {
        bp_fail(err, "not a baseline: its \"format\" is not \"" FORMAT_NAME "\"");
        return bp_error_mend(err, "make one with --write-baseline");
    }
    double version = json_number_value(json_object_get(document, "version"));
    if (version > FORMAT_VERSION) {
        bp_fail(err, "the baseline has version %g, and this blockprof reads version %d", version,
                FORMAT_VERSION);
        return bp_error_mend(err, "upgrade blockprof, or write the baseline again");
    }
    return version == FORMAT_VERSION || bp_fail(err, "the baseline has no valid \"version\"");
}

static bool read_document(struct bp_trait_list *baseline, const json_t *document,
                          struct bp_error *err)
{
    if (!check_header(document, err))
        return false;
    const json_t *findings = json_object_get(document, "findings");
    if (!json_is_array(findings))
        return bp_fail(err, "the baseline has no list of \"findings\"");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        struct bp_traits *entry = BP_APPEND(baseline->entries, baseline->count);
        if (!read_entry(entry, json_array_get(findings, i), err))
            return bp_error_context(err, "findings[%zu]", i);
    }
    return true;
}

bool bp_baseline_parse(struct bp_trait_list *baseline, const char *text, struct bp_error *err)
{
    if (bp_json_tree_size(text, strlen(text)) > MAX_PARSE_BYTES)
        return bp_fail(err, "reading it needs more than the limit of %s",
                       bp_bytes(MAX_PARSE_BYTES).text);
    json_error_t fault;
    json_auto_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    return document ? read_document(baseline, document, err)
                    : bp_fail(err, "invalid JSON at line %d, column %d: %s", fault.line,
                              fault.column, fault.text);
}

bool bp_baseline_read(struct bp_trait_list *baseline, const char *path, struct bp_error *err)
{
    g_autofree char *text = bp_read_text_file(path, err);
    return text && (bp_baseline_parse(baseline, text, err) || bp_error_context(err, "%s", path));
}

static int compare_entries(gconstpointer left, gconstpointer right, G_GNUC_UNUSED gpointer context)
{
    const struct bp_traits *a = left, *b = right;
    int order = 0;
    for (size_t i = 0; !order && i < BP_SAVED_TRAITS; i++)
        order = g_strcmp0(a->values[i], b->values[i]);
    return order;
}

static json_t *entry_json(const struct bp_traits *entry)
{
    json_t *object = json_object();
    for (size_t i = 0; i < BP_SAVED_TRAITS; i++) {
        if (entry->values[i])
            json_object_set_new(object, trait_names[i], json_string(entry->values[i]));
    }
    return object;
}

void bp_baseline_write(FILE *out, const struct bp_trait_list *baseline)
{
    g_autofree struct bp_traits *sorted =
        g_memdup2(baseline->entries, baseline->count * sizeof *sorted);
    BP_SORT(sorted, baseline->count, compare_entries, NULL);
    json_t *findings = json_array();
    for (size_t i = 0; i < baseline->count; i++)
        json_array_append_new(findings, entry_json(&sorted[i]));
    json_t *document = json_pack("{ss si so}", "format", FORMAT_NAME, "version", FORMAT_VERSION,
                                 "findings", findings);
    json_dumpf(document, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(document);
}
