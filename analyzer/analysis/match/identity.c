#include "analyzer/analysis/match/identity.h"

#include "analyzer/base/array.h"
#include "analyzer/base/index_map.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"

enum { IDENTITY_DIGITS = 16 };

/* Which release was extra is inferred, and may change. The one that came too late is seen. */
static const struct bp_place *anchor_of(const struct bp_profile *profile,
                                        const struct bp_finding *finding)
{
    return finding->kind == BP_FINDING_OVER_RELEASE
               ? bp_stack_place(profile, finding->misuse->stack)
               : finding->place;
}

/* The compiler adds suffixes such as ".llvm.1234" that change with any edit. */
static void add_place(GString *key, const struct bp_profile *profile, const struct bp_place *place)
{
    const struct bp_module *module = place ? bp_place_module(profile, place) : NULL;
    const char *function = place && place->function ? place->name : "";
    const char *file = place && place->file ? bp_base_name(place->file)
                       : module             ? module->name
                                            : "";
    g_string_append_printf(key, "\n%.*s\n%s", (int)strcspn(function, "."), function, file);
}

/* A shared helper may leak other literals in another run, so a literal is part of the identity only
 * if it is written where the fault is. */
static void add_literal(GString *key, const struct bp_profile *profile,
                        const struct bp_finding *finding)
{
    const struct bp_place *place = bp_literal_place(profile, finding->literal);
    const struct bp_place *anchor = anchor_of(profile, finding);
    if (!place || !anchor)
        return;
    const struct bp_literal *literal = &profile->literals[finding->literal];
    if (place != anchor && literal->owner != anchor->name)
        return;
    g_string_append_printf(key, "\n%s", literal->signature ? literal->signature : "");
    for (size_t i = 0; i < literal->capture_count; i++)
        g_string_append_printf(key, "\n%s", literal->captures[i].name);
}

static int in_source_order(const void *left, const void *right, void *profile)
{
    const struct bp_finding *a = left, *b = right;
    int order = bp_place_compare(anchor_of(profile, a), anchor_of(profile, b));
    order = order ? order : bp_literal_compare(profile, a->literal, b->literal);
    order = order ? order : bp_place_compare(a->place, b->place);
    if (!order && a->trace_count && b->trace_count)
        order = bp_place_compare(a->traces[a->trace_count - 1].place,
                                 b->traces[b->trace_count - 1].place);
    return order ? order : strcmp(a->title, b->title);
}

void bp_identify_findings(struct bp_profile *profile, struct bp_findings *findings)
{
    BP_SORT(findings->items, findings->count, in_source_order, profile);
    g_autoptr(GHashTable) first_with_key = bp_text_map_new();
    g_autofree int *look_alikes = g_new0(int, findings->count);
    for (size_t i = 0; i < findings->count; i++) {
        struct bp_finding *finding = &findings->items[i];
        g_autoptr(GString) key = g_string_new(bp_finding_kind_names[finding->kind]);
        add_place(key, profile, anchor_of(profile, finding));
        add_literal(key, profile, finding);
        /* Look-alikes in one function are told apart by their order, which moving lines keeps. */
        int32_t first = bp_text_map_intern(first_with_key, key->str, i);
        g_string_append_printf(key, "\n%d", look_alikes[first]++);
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, -1);
        finding->identity = bp_profile_format(profile, "%.*s", IDENTITY_DIGITS, digest);
    }
}
