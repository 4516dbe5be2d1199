#include "analyzer/analysis/blame/names.h"

#include <glib.h>
#include <string.h>

enum { MOST_WORDS = 8, WORD_SIZE = 24, SHORTEST_SUBJECT = 3 };

struct words {
    char items[MOST_WORDS][WORD_SIZE];
    size_t count;
};

/* Each list has a space on both sides of every word. */
static const struct {
    const char *takes, *gives;
} opposites[] = {
    {" add insert put store set register install append ",
     " remove erase delete evict clear reset drop take "},
    {" push enqueue post submit schedule send defer ",
     " pop dequeue drain flush run fire process work worker expire cancel "},
    {" create new make clone copy dup init alloc open setup ",
     " destroy free delete dispose finalize fini close teardown cleanup shutdown "},
    {" retain ref acquire hold keep borrow ", " release put drop return "},
    {" start begin ", " stop end finish cancel complete "},
    {" attach ", " detach "},
};

static struct words split(const char *name)
{
    struct words words = {0};
    while (*name && words.count < MOST_WORDS) {
        size_t length = g_ascii_isalpha(*name);
        while (length && g_ascii_islower(name[length]))
            length++;
        for (size_t i = 0; i < length && i + 1 < WORD_SIZE; i++)
            words.items[words.count][i] = g_ascii_tolower(name[i]);
        words.count += length > 1;
        name += MAX(length, 1);
    }
    return words;
}

static bool is_listed(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; (at = strstr(at, word)); at++) {
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    }
    return false;
}

static bool undoes(const char *take, const char *give)
{
    static const char *const negations[] = {"un", "de", "dis"};
    for (size_t i = 0; i < G_N_ELEMENTS(negations); i++) {
        if (g_str_has_prefix(give, negations[i]) && !strcmp(give + strlen(negations[i]), take))
            return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(opposites); i++) {
        if (is_listed(opposites[i].takes, take) && is_listed(opposites[i].gives, give))
            return true;
    }
    return false;
}

static bool is_same_subject(const char *take, const char *give)
{
    return strlen(take) >= SHORTEST_SUBJECT && !strcmp(take, give) &&
           !is_listed(" block handler callback std ", take);
}

static bool any_words(const char *taker, const char *giver,
                      bool (*relate)(const char *take, const char *give))
{
    struct words takes = split(taker), gives = split(giver);
    for (size_t i = 0; i < takes.count; i++) {
        for (size_t j = 0; j < gives.count; j++) {
            if (relate(takes.items[i], gives.items[j]))
                return true;
        }
    }
    return false;
}

static bool is_destructor_for(const char *taker, const char *giver)
{
    const char *tilde = strstr(giver, "::~");
    return tilde && strncmp(taker, giver, (size_t)(tilde - giver) + strlen("::")) == 0;
}

bool bp_names_are_opposite(const char *taker, const char *giver)
{
    return is_destructor_for(taker, giver) || any_words(taker, giver, undoes);
}

bool bp_names_share_a_subject(const char *taker, const char *giver)
{
    return any_words(taker, giver, is_same_subject);
}

bool bp_name_hands_over(const char *name)
{
    struct words words = split(name);
    for (size_t i = 0; i < words.count; i++) {
        if (is_listed(" create make ", words.items[i]))
            return true;
    }
    return false;
}
