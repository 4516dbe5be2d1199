#include "tests/fuzz/exercise.h"

#include "analyzer/profile/load.h"
#include "analyzer/profile/save.h"
#include "analyzer/symbols/symbolize.h"
#include "analyzer/views/view.h"

#include <jansson.h>

static struct bp_profile *load(const void *bytes, size_t size)
{
    g_autoptr(bp_profile) profile = bp_profile_new();
    g_autofree void *aligned = g_memdup2(bytes, size);
    struct bp_error err = {0};
    if (!bp_profile_load_bytes(profile, "input", aligned ? aligned : "", size, &err)) {
        g_assert(strlen(err.cause) > strlen("input: "));
        return NULL;
    }
    /* The input names no file that may be opened. */
    for (size_t i = 0; i < profile->module_count; i++) {
        g_ptr_array_set_size(profile->modules[i].disk_paths, 0);
        g_ptr_array_add(profile->modules[i].disk_paths, g_strdup("/nonexistent"));
        profile->modules[i].path = profile->modules[i].name = "nonexistent";
        profile->modules[i].build_id = "";
    }
    bp_symbolize(profile, &(struct bp_symbol_options){0});
    return g_steal_pointer(&profile);
}

static char *draw(bp_view *view, const struct bp_analysis *analysis)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    view(out, analysis, &(struct bp_view_options){.top = BP_TOP_DEFAULT});
    fclose(out);
    g_assert(g_utf8_validate(text, (gssize)size, NULL) && !strpbrk(text, "\033\r\a"));
    return text;
}

static void check_views(const struct bp_analysis *analysis)
{
    g_free(draw(bp_write_text_report, analysis));
    g_autofree char *text = draw(bp_write_json_report, analysis);
    json_t *report = json_loads(text, 0, NULL), *findings = json_object_get(report, "findings");
    g_assert(report && json_array_size(findings) == analysis->findings.count);
    for (size_t i = 0; i < json_array_size(findings); i++)
        g_assert(json_is_object(json_array_get(findings, i)));
    json_decref(report);
}

static void check_round_trip(const struct bp_analysis *before)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bool written = bp_profile_write(before->profile, out);
    fclose(out);
    g_autoptr(bp_profile) profile = load(text, size);
    g_assert(written && profile);
    g_autoptr(bp_analysis) after = bp_analyze(profile, NULL);
    g_assert(memcmp(&before->totals, &after->totals, sizeof after->totals) == 0);
    g_assert(before->profile->leak_count == profile->leak_count);
    g_assert(before->profile->misuse_count == profile->misuse_count);
}

bool exercise_profile(const void *bytes, size_t size)
{
    g_autoptr(bp_profile) profile = load(bytes, size);
    if (!profile)
        return false;
    struct bp_analysis_options options = {size % (BP_GROUP_BY_LITERAL + 1), size % 2,
                                          BP_EVERYTHING};
    g_autoptr(bp_analysis) analysis = bp_analyze(profile, &options);
    check_views(analysis);
    check_round_trip(analysis);
    return true;
}
