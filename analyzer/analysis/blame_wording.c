#include "analyzer/analysis/wording.h"
#include "analyzer/profile/place.h"

enum { MOST_NAMED = 5 };

const struct bp_ledger_line *bp_blamed_line(const struct bp_finding *finding)
{
    for (size_t i = 0; i < finding->ledger_count; i++) {
        const struct bp_ledger_line *line = &finding->ledger[i];
        if (line->unbalanced && bp_place_compare(line->place, finding->place) == 0 &&
            bp_place_compare(line->client, finding->client) == 0)
            return line;
    }
    return NULL;
}

char *bp_name_line(const struct bp_profile *profile, const struct bp_ledger_line *line)
{
    g_autofree char *place = bp_place_position(profile, line->place);
    g_autofree char *client = bp_place_position(profile, line->client);
    return line->client ? g_strdup_printf("%s (called at %s)", place, client) : g_strdup(place);
}

const char *bp_word_doubt(struct bp_profile *profile, const struct bp_finding *finding)
{
    const struct bp_ledger_line *blamed = bp_blamed_line(finding);
    if (!blamed || !blamed->doubtful)
        return NULL;
    g_autofree char *likeliest = bp_name_line(profile, blamed);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Which %s is unbalanced is not certain. The likeliest is at %s",
                    blamed->kind == BP_SITE_RELEASE ? "release" : "copy", likeliest);
    size_t others = 0;
    for (const struct bp_ledger_line *line = finding->ledger;
         line < finding->ledger + finding->ledger_count; line++) {
        if (!line->unbalanced || line == blamed || ++others > MOST_NAMED)
            continue;
        g_autofree char *name = bp_name_line(profile, line);
        g_string_append_printf(text, "%s%s", others == 1 ? "; check also " : ", ", name);
    }
    if (others > MOST_NAMED)
        g_string_append_printf(text, " and %zu more in the ledger", others - MOST_NAMED);
    return bp_profile_format(profile, "%s.", text->str);
}
