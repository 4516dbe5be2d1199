#include "analyzer/gate/policy.h"

#include "analyzer/base/pattern.h"

/* Whoever wants every block released wants the lost ones released too. */
static const struct {
    const char *name;
    unsigned kinds;
} groups[] = {
    {"errors", BP_KINDS_ERRORS},
    {"warnings", BP_KINDS_WARNINGS},
    {"reachable", BP_KINDS_UNRELEASED},
    {"none", 0},
};

bool bp_policy_ignores(const struct bp_policy *policy, const char *path)
{
    for (size_t i = 0; i < policy->ignored_programs.count; i++) {
        if (bp_pattern_matches(policy->ignored_programs.items[i], path))
            return true;
    }
    return false;
}

int bp_kind_named(const char *name)
{
    for (int kind = 0; kind < BP_FINDING_KIND_COUNT; kind++) {
        if (g_ascii_strcasecmp(name, bp_finding_kind_names[kind]) == 0)
            return kind;
    }
    return BP_NONE;
}

bool bp_offer_kinds(const char *more, struct bp_error *err)
{
    g_autofree char *kinds = g_strjoinv(", ", (char **)bp_finding_kind_names);
    return bp_error_mend(err, "choose from %s%s", kinds, more);
}

static bool add_word(const char *word, unsigned *kinds, struct bp_error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        if (g_ascii_strcasecmp(word, groups[i].name) == 0) {
            *kinds |= groups[i].kinds;
            return true;
        }
    }
    int kind = bp_kind_named(word);
    if (kind == BP_NONE) {
        bp_fail(err, "--fail-on cannot be '%s'", word);
        return bp_offer_kinds(", errors, warnings, none", err);
    }
    *kinds |= 1U << kind;
    return true;
}

bool bp_parse_kinds(const struct bp_words *lists, unsigned *kinds, struct bp_error *err)
{
    *kinds = 0;
    for (size_t i = 0; i < lists->count; i++) {
        /* An unset shell variable must not turn the gate off. */
        if (!lists->items[i][0])
            return add_word("", kinds, err);
        g_auto(GStrv) words = g_strsplit(lists->items[i], ",", -1);
        for (char **word = words; *word; word++) {
            if (!add_word(g_strstrip(*word), kinds, err))
                return false;
        }
    }
    return true;
}
