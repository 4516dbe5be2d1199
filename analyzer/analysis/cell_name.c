#include "analyzer/analysis/cell_name.h"

static void add_names(GPtrArray *names, const struct bp_literal *literal, int64_t cell_size)
{
    for (size_t i = 0; i < literal->capture_count; i++) {
        const struct bp_capture *capture = &literal->captures[i];
        if (capture->cell_size == cell_size && !g_ptr_array_find(names, capture->name, NULL))
            g_ptr_array_add(names, (char *)capture->name);
    }
}

char *bp_cell_name(const struct bp_profile *profile, const struct bp_site *move)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int32_t at = move->parent == BP_NONE ? BP_NONE : move->root; at != BP_NONE;
         at = profile->sites[at].next_in_nest) {
        const struct bp_site *site = &profile->sites[at];
        if (site->kind == BP_SITE_COPY && site->literal != BP_NONE)
            add_names(names, &profile->literals[site->literal], move->size);
    }
    GString *name = g_string_new("__block variable");
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(name, "%s'%s'", i ? " or " : " ", (const char *)names->pdata[i]);
    return g_string_free(name, FALSE);
}
