#include "analyzer/analysis/match/match.h"

#include "analyzer/base/array.h"
#include "analyzer/base/index_map.h"

#define TRAIT(name) (1U << BP_TRAIT_##name)

enum {
    FUNCTION = TRAIT(FUNCTION),
    OWNER = TRAIT(BLOCK_OWNER),
    SHAPE = TRAIT(SHAPE),
    TEXT = TRAIT(SOURCE) | TRAIT(BLOCK_SOURCE),
    LINE = TRAIT(FILE) | FUNCTION | TRAIT(SOURCE),
    BLOCK = TRAIT(BLOCK_FILE) | OWNER | TRAIT(BLOCK_SOURCE),
    BINARY = TRAIT(MODULE) | SHAPE,
    GUESS = TRAIT(BLOCK_ADDRESS) | TRAIT(SUSPECTS),
    SETTLED = -2, /* has no partner, and must not get one */
};

/* A way for two entries of one kind to be the same. The first three members are sets of traits. */
struct likeness {
    unsigned equal;   /* the same in both, or unknown in both */
    unsigned known;   /* of those, the ones that must be known */
    unsigned missing; /* if any: it applies only when one side does not know this */
    enum { NO_NAMES, CALLED_NAMES, ALL_NAMES } ignores; /* in source text */
    enum { ALL, LINES, SPOTS } applies_to;              /* see narrowest_scope() */
    /* Instead of pairing: an entry whose literal is so like one of the other run's is settled. That
     * code is still there, unedited and not at fault, so no look-alike can be it. */
    bool settles;
};

/* Closest first, so that a loose likeness never takes an entry from its true partner. */
static const struct likeness likenesses[] = {
    {.equal = TRAIT(ADDRESS) | TRAIT(BLOCK_ADDRESS), .known = TRAIT(ADDRESS)},
    {.equal = LINE | BLOCK | BINARY | TRAIT(OFFSET)},
    {.equal = LINE | BLOCK, .known = FUNCTION},
    {.equal = LINE, .known = FUNCTION, .applies_to = LINES},
    /* The literal is as it was, but its line was edited, moved or hidden by the optimizer. */
    {.equal = TRAIT(BLOCK_ADDRESS), .known = TRAIT(BLOCK_ADDRESS)},
    {.equal = BLOCK | SHAPE, .known = OWNER},
    {.equal = BLOCK, .known = BLOCK},
    {.equal = BLOCK | SHAPE, .known = OWNER, .settles = true},
    {.equal = TRAIT(BUILD), .known = TRAIT(BUILD), .settles = true},
    /* The line is as it was, but the literal was edited, or is unknown. */
    {.equal = LINE | OWNER, .known = FUNCTION},
    {.equal = LINE, .known = FUNCTION, .missing = SHAPE},
    /* Functions, the file or variables were renamed. */
    {.equal = TRAIT(FILE) | TEXT | SHAPE, .known = TRAIT(SOURCE), .ignores = CALLED_NAMES},
    {.equal = FUNCTION | OWNER | TEXT, .known = FUNCTION | TRAIT(SOURCE)},
    {.equal = TRAIT(FILE) | OWNER | TEXT | SHAPE, .known = OWNER | TEXT, .ignores = ALL_NAMES},
    {.equal = BINARY | TRAIT(OFFSET), .known = TRAIT(OFFSET)},
    /* Both lines were edited. */
    {.equal = TRAIT(FILE) | FUNCTION | OWNER | TRAIT(CAPTURES) | SHAPE, .known = TRAIT(CAPTURES)},
    /* One side lacks the source, the debug information or the symbols. */
    {.equal = OWNER | SHAPE, .known = OWNER, .missing = TRAIT(FILE)},
    {.equal = TRAIT(FILE) | FUNCTION, .known = FUNCTION, .missing = TRAIT(SOURCE)},
    {.equal = FUNCTION, .known = FUNCTION, .missing = TRAIT(FILE)},
    {.equal = BINARY, .missing = FUNCTION},
    {.equal = TRAIT(IN_PROGRAM) | SHAPE, .known = TRAIT(IN_PROGRAM), .missing = FUNCTION},
    /* To take two spots for one hides no bug. */
    {.equal = TRAIT(FILE) | FUNCTION, .known = FUNCTION, .applies_to = SPOTS},
};

/* A way for one finding to be several on the other side, which then share it as their partner. */
struct split {
    struct likeness whole, parts; /* what it must know or lack; and that, and what they agree in */
};

static const struct split splits[] = {
    /* Without lines, each copy that the optimizer made of one faulty line is a finding. */
    {{.known = TRAIT(FILE)},
     {.equal = TRAIT(BLOCK_ADDRESS), .known = TRAIT(BLOCK_ADDRESS), .missing = TRAIT(FILE)}},
    /* Version 0.1.0, which saved no captures, guessed otherwise among the same suspects. A leak
     * through any other line has other suspects, and so stays new. */
    {{.missing = TRAIT(CAPTURES)}, {.equal = GUESS, .known = GUESS}},
};

struct side {
    const struct bp_trait_list *list;
    int32_t *partners;
};

struct candidate {
    char *key;
    uint64_t position;
    int32_t entry;
};

/* A spot, or a wrong release, is about a line: which literal stands for it may vary. */
static unsigned narrowest_scope(const struct bp_traits *entry)
{
    const char *kind = entry->values[BP_TRAIT_KIND];
    return !kind ? SPOTS : g_str_has_suffix(kind, "-release") ? LINES : ALL;
}

/* Spaces are left out, so that reformatting a line changes nothing. A string holds no names. */
static void append_text(GString *key, const char *text, unsigned ignores)
{
    for (bool quoted = false; *text;) {
        size_t size = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
        bool is_name = size && !quoted && !g_ascii_isdigit(*text);
        bool is_called = is_name && text[size + strspn(text + size, " ")] == '(';
        size += size ? 0 : 1 + (text[0] == '\\' && text[1]);
        quoted ^= *text == '"';
        if (ignores == ALL_NAMES ? is_name : ignores == CALLED_NAMES && is_called)
            g_string_append_c(key, '_');
        else if (*text != ' ')
            g_string_append_len(key, text, (gssize)size);
        text += size;
    }
}

/* NULL if the entry takes no part: it lacks a trait that is needed, or has one of `missing`. */
static char *key_of(const struct bp_traits *entry, const struct likeness *likeness,
                    unsigned missing)
{
    if (narrowest_scope(entry) < likeness->applies_to)
        return NULL;
    g_autoptr(GString) key = g_string_new(likeness->settles ? "" : entry->values[BP_TRAIT_KIND]);
    for (unsigned trait = 0; trait < BP_TRAIT_COUNT; trait++) {
        const char *value = entry->values[trait];
        if ((value ? missing : likeness->known) >> trait & 1)
            return NULL;
        g_string_append_c(key, '\n');
        if (value && likeness->equal >> trait & 1)
            append_text(key, value, TEXT >> trait & 1 ? likeness->ignores : NO_NAMES);
    }
    return g_strdup(key->str);
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : BP_COMPARE(a->position, b->position);
}

static void clear_candidate(void *candidate)
{
    g_free(((struct candidate *)candidate)->key);
}

static GArray *list_candidates(struct side side, const struct likeness *likeness, unsigned missing)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    g_array_set_clear_func(candidates, clear_candidate);
    for (size_t i = 0; i < side.list->count; i++) {
        const struct bp_traits *entry = &side.list->entries[i];
        bool by_line = entry->line && likeness->equal & (LINE | BLOCK);
        struct candidate candidate = {side.partners[i] == BP_NONE ? key_of(entry, likeness, missing)
                                                                  : NULL,
                                      by_line ? entry->line : entry->address, (int32_t)i};
        if (candidate.key)
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);
    return candidates;
}

/* Entries that nothing tells apart are paired in the order of their code. */
static void pair_up(struct side poorer, struct side other, const struct likeness *likeness)
{
    g_autoptr(GArray) left = list_candidates(poorer, likeness, likeness->missing);
    g_autoptr(GArray) right = list_candidates(other, likeness, 0);
    for (size_t in_left = 0, in_right = 0; in_left < left->len && in_right < right->len;) {
        const struct candidate *a = &g_array_index(left, struct candidate, in_left);
        const struct candidate *b = &g_array_index(right, struct candidate, in_right);
        int order = strcmp(a->key, b->key);
        if (order == 0) {
            poorer.partners[a->entry] = b->entry;
            other.partners[b->entry] = a->entry;
        }
        in_left += order <= 0;
        in_right += order >= 0;
    }
}

static void settle(struct side side, const struct bp_profile *other,
                   const struct likeness *likeness)
{
    g_auto(bp_trait_list) literals = {.profile = other};
    g_autoptr(GHashTable) present = bp_text_map_new();
    for (size_t i = 0; other && i < other->literal_count; i++) {
        g_autofree char *key =
            key_of(bp_add_site_traits(&literals, NULL, (int32_t)i, i), likeness, 0);
        if (key)
            bp_text_map_intern(present, key, i);
    }
    for (size_t i = 0; i < side.list->count; i++) {
        const struct bp_traits *entry = &side.list->entries[i];
        bool is_open = side.partners[i] == BP_NONE && narrowest_scope(entry) != SPOTS;
        g_autofree char *key = is_open ? key_of(entry, likeness, 0) : NULL;
        if (key && bp_text_map_find(present, key) >= 0)
            side.partners[i] = SETTLED;
    }
}

static void share_partners(struct side side, const struct bp_trait_list *other,
                           const struct split *split)
{
    g_autoptr(GHashTable) partners = bp_text_map_new();
    for (size_t i = 0; i < side.list->count; i++) {
        g_autofree char *key = key_of(&side.list->entries[i], &split->parts, split->parts.missing);
        int32_t partner = side.partners[i];
        if (!key || partner < 0)
            continue;
        g_autofree char *fits =
            key_of(&other->entries[partner], &split->whole, split->whole.missing);
        if (fits)
            bp_text_map_intern(partners, key, (size_t)partner);
    }
    for (size_t i = 0; i < side.list->count; i++) {
        const struct bp_traits *entry = &side.list->entries[i];
        g_autofree char *key = key_of(entry, &split->parts, split->parts.missing);
        if (side.partners[i] < 0)
            side.partners[i] =
                key && narrowest_scope(entry) != SPOTS ? bp_text_map_find(partners, key) : BP_NONE;
    }
}

static struct side unpaired(const struct bp_trait_list *list)
{
    struct side side = {list, g_new(int32_t, list->count)};
    for (size_t i = 0; i < list->count; i++)
        side.partners[i] = BP_NONE;
    return side;
}

static int32_t *items_of_partners(struct side side, const struct bp_trait_list *other)
{
    for (size_t i = 0; i < side.list->count; i++) {
        if (side.partners[i] != BP_NONE)
            side.partners[i] = (int32_t)other->entries[side.partners[i]].item;
    }
    return side.partners;
}

struct bp_partners bp_match(const struct bp_trait_list *old, const struct bp_trait_list *new)
{
    struct side before = unpaired(old), after = unpaired(new);
    for (size_t i = 0; i < G_N_ELEMENTS(likenesses); i++) {
        const struct likeness *likeness = &likenesses[i];
        if (likeness->settles) {
            settle(before, new->profile, likeness);
            settle(after, old->profile, likeness);
            continue;
        }
        pair_up(after, before, likeness);
        if (likeness->missing)
            pair_up(before, after, likeness);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(splits); i++) {
        share_partners(before, new, &splits[i]);
        share_partners(after, old, &splits[i]);
    }
    return (struct bp_partners){items_of_partners(before, new), items_of_partners(after, old)};
}

void bp_partners_clear(struct bp_partners *partners)
{
    g_free(partners->of_old);
    g_free(partners->of_new);
}
