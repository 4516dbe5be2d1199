#include "analyzer/gate/traits.h"

#include "analyzer/base/array.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>
#include <string.h>

const char *const bp_trait_names[BP_TRAIT_COUNT] = {BP_TRAITS(BP_NAME)};

static char *file_name(const struct bp_place *place)
{
    return place->file ? g_strdup(bp_base_name(place->file)) : NULL;
}

/* A comment that is added to the line does not make its finding new. */
static char *code_on_line(const struct bp_place *place)
{
    if (!place->source)
        return NULL;
    const char *comment = strstr(place->source, "//"), *other = strstr(place->source, "/*");
    if (!comment || (other && other < comment))
        comment = other;
    if (!comment || comment == place->source)
        return g_strdup(place->source);
    return g_strchomp(g_strndup(place->source, (size_t)(comment - place->source)));
}

/* libfoo.so.1.2 is the same library as libfoo.so.1.3. */
static char *module_name(const struct bp_module *module)
{
    if (!module)
        return NULL;
    const char *version = strstr(module->name, ".so.");
    return version ? g_strndup(module->name, (size_t)(version - module->name) + strlen(".so"))
                   : g_strdup(module->name);
}

static void describe_place(char **values, const struct bp_profile *profile,
                           const struct bp_place *place)
{
    values[BP_TRAIT_FILE] = file_name(place);
    values[BP_TRAIT_SOURCE] = code_on_line(place);
    values[BP_TRAIT_MODULE] = module_name(bp_place_module(profile, place));
    if (place->function)
        values[BP_TRAIT_FUNCTION] = g_strdup(place->name);
    else if (values[BP_TRAIT_MODULE])
        values[BP_TRAIT_OFFSET] =
            g_strdup_printf("0x%" PRIx64, profile->frames[place->frame].address);
}

static void describe_literal(char **values, const struct bp_literal *literal)
{
    values[BP_TRAIT_BLOCK_OWNER] = g_strdup(literal->owner);
    values[BP_TRAIT_SHAPE] = g_strdup_printf(
        "%s, %" PRId64 " bytes", literal->signature ? literal->signature : "?", literal->size);
    if (literal->place) {
        values[BP_TRAIT_BLOCK_FILE] = file_name(literal->place);
        values[BP_TRAIT_BLOCK_SOURCE] = code_on_line(literal->place);
    }
}

static void add_entry(struct bp_trait_list *list, const struct bp_profile *profile,
                      const struct bp_finding *finding, int32_t literal)
{
    char **values = BP_APPEND(list->entries, list->count)->values;
    values[BP_TRAIT_KIND] = g_strdup(bp_finding_kind_names[finding->kind]);
    if (finding->place)
        describe_place(values, profile, finding->place);
    if (literal != BP_NONE)
        describe_literal(values, &profile->literals[literal]);
}

void bp_add_traits(struct bp_trait_list *list, const struct bp_profile *profile,
                   const struct bp_finding *finding)
{
    /* By place, since a source file that is linked into two programs has each literal twice. */
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < finding->member_count; i++) {
        const struct bp_member *member = &finding->members[i];
        if (member->role == BP_ROLE_INDIRECT || member->literal == BP_NONE)
            continue;
        const struct bp_place *place = profile->literals[member->literal].place;
        if (place && g_hash_table_add(seen, GINT_TO_POINTER(place->id)))
            add_entry(list, profile, finding, member->literal);
    }
    if (g_hash_table_size(seen) == 0)
        add_entry(list, profile, finding, finding->literal);
}

void bp_trait_list_clear(struct bp_trait_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        for (size_t trait = 0; trait < BP_TRAIT_COUNT; trait++)
            g_free(list->entries[i].values[trait]);
    }
    g_free(list->entries);
    *list = (struct bp_trait_list){0};
}
