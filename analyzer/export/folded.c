#include "analyzer/base/array.h"
#include "analyzer/export/export.h"
#include "analyzer/export/name_path.h"

#include <inttypes.h>

struct line {
    size_t first_name, name_count;
    int64_t weight;
};

static int compare_lines(const void *left, const void *right, void *names)
{
    const struct line *a = left, *b = right;
    const char *const *of_a = (const char **)names + a->first_name;
    const char *const *of_b = (const char **)names + b->first_name;
    for (size_t i = 0; i < MIN(a->name_count, b->name_count); i++) {
        int order = of_a[i] == of_b[i] ? 0 : strcmp(of_a[i], of_b[i]);
        if (order)
            return order;
    }
    return BP_COMPARE(a->name_count, b->name_count);
}

static void absorb_line(void *kept, const void *item)
{
    ((struct line *)kept)->weight += ((const struct line *)item)->weight;
}

void bp_export_folded(FILE *out, const struct bp_analysis *analysis, enum bp_measure weight)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autofree struct line *lines = NULL;
    size_t count = 0;
    for (size_t i = 0; i < analysis->profile->site_count; i++) {
        const struct bp_site *site = &analysis->profile->sites[i];
        struct bp_counts counts = bp_site_counts(analysis, i);
        struct line line = {.first_name = names->len, .weight = bp_measure_of(&counts, weight)};
        if (!line.weight)
            continue;
        line.name_count = bp_name_path(analysis->profile, site->stack, &site->queued_from, names);
        *BP_APPEND(lines, count) = line;
    }
    BP_JOIN(lines, count, compare_lines, names->pdata, absorb_line);

    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_string_truncate(text, 0);
        bp_fold_names(text, (const char **)names->pdata + lines[i].first_name, lines[i].name_count);
        fprintf(out, "%s %" PRId64 "\n", text->str, lines[i].weight);
    }
}
