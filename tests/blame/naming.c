#include "tests/blame/naming.h"

#include "tests/support/support.h"

static const char subjects[] = "alarm cache session request widget channel job router watcher "
                               "stream task conn event bus upload parser";
static const char vague_words[] = "helper process handle do_it step impl apply go aux thing op";

static const struct {
    const char *take, *give;
} verbs[] = {
    {"add", "remove"},      {"create", "destroy"},
    {"new", "free"},        {"init", "fini"},
    {"open", "close"},      {"start", "stop"},
    {"attach", "detach"},   {"subscribe", "unsubscribe"},
    {"push", "drain"},      {"set", "reset"},
    {"submit", "finish"},   {"listen", "hangup"},
    {"prepare", "discard"}, {"arm", "expire"},
    {"bind", "teardown"},   {"load", "done"},
};

/* What variables are called: as a rule, in haste, and when all owners use the same few words. */
static const struct {
    const char *kind, *usual, *unhelpful, *misleading;
} variables[] = {
    {"field", "handler callback cb block on_done completion action body on_event fn", "a b p x f1",
     "cb block"},
    {"local", "held copy cb block handler current tmp next_one kept", "t p x v b", "cb block"},
    {"param", "handler callback cb block fn blk done", "a b p x arg", "cb block handler"},
    {"self", "self ctx obj entry node item", "s o q r", "self ctx"},
    {"global", "slot table state current registry pending", "g data buf", "cb block handler"},
    {"own", "mine ref handle result it", "v w z", "cb block handler"},
};

const char *pick_word(GRand *random, const char *words)
{
    char **list = scratch_own(g_strsplit(words, " ", -1), (GDestroyNotify)g_strfreev);
    return list[g_rand_int_range(random, 0, (int)g_strv_length(list))];
}

static GHashTable *new_table(void)
{
    return scratch_own(g_hash_table_new(g_str_hash, g_str_equal),
                       (GDestroyNotify)g_hash_table_unref);
}

struct naming naming_new(GRand *random)
{
    return (struct naming){random, g_rand_int_range(random, 0, NAMING_STYLE_COUNT), new_table()};
}

struct names names_new(struct naming *naming)
{
    const char *subject = pick_word(naming->random, subjects);
    return (struct names){naming, subject, g_rand_int_range(naming->random, 0, G_N_ELEMENTS(verbs)),
                          new_table(), new_table()};
}

static const char *function_name(const struct names *names, const char *kind)
{
    GRand *random = names->naming->random;
    enum naming_style style = names->naming->style;
    if (style == NAMES_UNHELPFUL)
        return pick_word(random, vague_words);
    if (style == NAMES_MISLEADING) {
        int pair = g_rand_int_range(random, 0, G_N_ELEMENTS(verbs));
        const char *verb = g_rand_boolean(random) ? verbs[pair].take : verbs[pair].give;
        return scratch_printf("%s_%s", pick_word(random, "alarm cache job"), verb);
    }
    const char *verb = g_str_has_prefix(kind, "take")   ? verbs[names->verbs].take
                       : g_str_has_prefix(kind, "give") ? verbs[names->verbs].give
                                                        : pick_word(random, "run fire get poll");
    if (style == NAMES_SNAKE)
        return scratch_printf("%s_%s", names->subject, verb);
    return scratch_printf("%s%c%s", verb, g_ascii_toupper(*names->subject), names->subject + 1);
}

static const char *propose(const struct names *names, const char *kind)
{
    enum naming_style style = names->naming->style;
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        if (!g_str_has_prefix(kind, variables[i].kind))
            continue;
        const char *words = style == NAMES_UNHELPFUL    ? variables[i].unhelpful
                            : style == NAMES_MISLEADING ? variables[i].misleading
                                                        : variables[i].usual;
        return pick_word(names->naming->random, words);
    }
    if (g_str_has_prefix(kind, "type"))
        return scratch_printf("%c%s", g_ascii_toupper(*names->subject), names->subject + 1);
    return g_str_has_prefix(kind, "file") ? names->subject : function_name(names, kind);
}

static bool may_repeat(const char *kind)
{
    return g_str_has_prefix(kind, "field") || g_str_has_prefix(kind, "local") ||
           g_str_has_prefix(kind, "param") || g_str_has_prefix(kind, "self");
}

const char *names_get(struct names *names, const char *placeholder)
{
    const char *name = g_hash_table_lookup(names->by_placeholder, placeholder);
    if (name)
        return name;
    const char *proposed = name = propose(names, placeholder);
    GHashTable *unique = may_repeat(placeholder) ? names->used : names->naming->unique;
    for (int n = 2; g_hash_table_contains(names->used, name) || g_hash_table_contains(unique, name);
         n++)
        name = scratch_printf("%s%d", proposed, n);
    g_hash_table_add(names->used, (char *)name);
    g_hash_table_add(unique, (char *)name);
    g_hash_table_insert(names->by_placeholder, (char *)scratch_printf("%s", placeholder),
                        (char *)name);
    return name;
}
