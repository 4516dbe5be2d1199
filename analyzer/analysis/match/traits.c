#include "analyzer/analysis/match/traits.h"

#include "analyzer/base/array.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>
#include <string.h>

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

/* Sets two traits: the build of the place's module, and its address in that. */
static void locate(const struct bp_profile *profile, const struct bp_place *place, char **address,
                   char **build)
{
    const struct bp_module *module = bp_place_module(profile, place);
    if (!module)
        return;
    *build = module->build_id[0] ? g_strdup(module->build_id)
                                 : g_strdup_printf("%" PRId64 ",%" PRId64 ",%s", module->size,
                                                   module->mtime, module->path);
    *address = g_strdup_printf("%s+%" PRIx64, *build, profile->frames[place->frame].address);
}

static void describe_place(struct bp_traits *entry, const struct bp_profile *profile,
                           const struct bp_place *place)
{
    char **values = entry->values;
    const struct bp_frame *frame = &profile->frames[place->frame];
    g_autofree char *build = NULL;
    entry->line = (uint64_t)place->line;
    entry->address = frame->address;
    values[BP_TRAIT_FILE] = file_name(place);
    values[BP_TRAIT_FUNCTION] = place->function ? g_strdup(place->name) : NULL;
    values[BP_TRAIT_SOURCE] = code_on_line(place);
    values[BP_TRAIT_MODULE] = module_name(bp_place_module(profile, place));
    locate(profile, place, &values[BP_TRAIT_ADDRESS], &build);
    if (build && !place->file)
        values[BP_TRAIT_OFFSET] = g_strdup_printf("0x%" PRIx64, frame->address);
    if (build && frame->module == profile->processes[0].executable)
        values[BP_TRAIT_IN_PROGRAM] = g_strdup("");
}

static void describe_literal(char **values, const struct bp_profile *profile,
                             const struct bp_literal *literal)
{
    values[BP_TRAIT_BLOCK_OWNER] = g_strdup(literal->owner);
    values[BP_TRAIT_SHAPE] = g_strdup_printf(
        "%s, %" PRId64 " bytes", literal->signature ? literal->signature : "?", literal->size);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < literal->capture_count; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", literal->captures[i].name);
    values[BP_TRAIT_CAPTURES] = literal->described ? g_strdup(names->str) : NULL;
    if (literal->place) {
        values[BP_TRAIT_BLOCK_FILE] = file_name(literal->place);
        values[BP_TRAIT_BLOCK_SOURCE] = code_on_line(literal->place);
        locate(profile, literal->place, &values[BP_TRAIT_BLOCK_ADDRESS], &values[BP_TRAIT_BUILD]);
    }
}

struct bp_traits *bp_add_site_traits(struct bp_trait_list *list, const struct bp_place *place,
                                     int32_t literal, size_t item)
{
    struct bp_traits *entry = BP_APPEND(list->entries, list->count);
    entry->item = item;
    if (place)
        describe_place(entry, list->profile, place);
    if (literal != BP_NONE)
        describe_literal(entry->values, list->profile, &list->profile->literals[literal]);
    return entry;
}

static int by_id(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return BP_COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

/* NULL unless there are suspects, and none is certain. */
static char *list_suspects(const struct bp_finding *finding)
{
    g_autofree int32_t *places = g_new(int32_t, finding->ledger_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < finding->ledger_count; i++) {
        const struct bp_ledger_line *line = &finding->ledger[i];
        if (line->unbalanced && !line->doubtful)
            return NULL;
        if (line->doubtful && line->place)
            places[count++] = line->place->id;
    }
    BP_JOIN(places, count, by_id, NULL, NULL);
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(list, "%d,", places[i]);
    return g_string_free(list, !count);
}

void bp_add_finding_traits(struct bp_trait_list *list, const struct bp_finding *finding,
                           size_t item)
{
    /* By place, since a source file that is linked into two programs has each literal twice. */
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    size_t first = list->count;
    for (size_t i = 0; i < finding->member_count; i++) {
        const struct bp_member *member = &finding->members[i];
        const struct bp_place *place = bp_literal_place(list->profile, member->literal);
        if (member->role != BP_ROLE_INDIRECT && place &&
            g_hash_table_add(seen, GINT_TO_POINTER(place->id)))
            bp_add_site_traits(list, finding->place, member->literal, item);
    }
    if (list->count == first)
        bp_add_site_traits(list, finding->place, finding->literal, item);
    for (size_t i = first; i < list->count; i++) {
        list->entries[i].values[BP_TRAIT_KIND] = g_strdup(bp_finding_kind_names[finding->kind]);
        list->entries[i].values[BP_TRAIT_SUSPECTS] = list_suspects(finding);
    }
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
