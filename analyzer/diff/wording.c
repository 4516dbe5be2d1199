#include "analyzer/diff/wording.h"

#include "analyzer/base/array.h"
#include "analyzer/profile/place.h"

struct bp_phrase bp_share_remark(int64_t old, int64_t new)
{
    struct bp_phrase phrase = {""};
    if (old && old != new)
        g_snprintf(phrase.text, sizeof phrase.text, " (%+.1f%%)",
                   100.0 * (double)(new - old) / (double)old);
    return phrase;
}

/* +1.5 KiB, or = */
static struct bp_phrase signed_change(enum bp_measure measure, int64_t amount)
{
    struct bp_phrase phrase = {"="};
    if (amount)
        g_snprintf(phrase.text, sizeof phrase.text, "%s%s", amount > 0 ? "+" : "",
                   bp_measure_text(measure, amount).text);
    return phrase;
}

static struct bp_phrase total_text(const struct bp_diff *diff, const struct bp_analysis *analysis,
                                   enum bp_measure measure)
{
    return bp_total_is_known(diff, analysis, measure)
               ? bp_measure_text(measure, bp_total_of(analysis, measure))
               : (struct bp_phrase){"unknown"};
}

struct bp_total_row bp_total_row(const struct bp_diff *diff, enum bp_measure measure)
{
    struct bp_total_row row = {.old = total_text(diff, diff->old, measure),
                               .new = total_text(diff, diff->new, measure)};
    if (!bp_is_comparable(diff, measure))
        return row;
    int64_t old = bp_total_of(diff->old, measure), new = bp_total_of(diff->new, measure);
    row.direction = BP_COMPARE(new, old);
    row.change = signed_change(measure, new - old);
    g_strlcat(row.change.text, bp_share_remark(old, new).text, sizeof row.change.text);
    return row;
}

struct bp_phrase bp_spot_change_text(const struct bp_diff *diff,
                                     const struct bp_spot_change *change, enum bp_measure measure)
{
    if (!bp_is_comparable(diff, measure))
        return (struct bp_phrase){""};
    return signed_change(measure,
                         bp_measure_of(change->new, measure) - bp_measure_of(change->old, measure));
}

char *bp_spot_change_label(const struct bp_spot_change *change)
{
    const struct bp_profile *profile = change->analysis->profile;
    if (change->analysis->options.grouping != BP_GROUP_BY_LITERAL)
        return bp_place_label(profile, change->spot->place);
    int32_t literal = change->spot->literal;
    return g_strdup(literal == BP_NONE ? "__block variables" : profile->literals[literal].name);
}
