/* analyzer/analysis/match/traits.h: what a finding or a hot spot is known by in another build.
 * No trait holds a folder or a line number. Any may be unknown. */
#pragma once
#include "analyzer/analysis/finding.h"

/* clang-format off */
#define BP_TRAITS(X)                                                                     \
    X(BP_TRAIT_KIND, "kind")                 /* of a finding */                          \
    X(BP_TRAIT_FILE, "file")                 /* of its line */                           \
    X(BP_TRAIT_FUNCTION, "function")                                                     \
    X(BP_TRAIT_SOURCE, "source")                                                         \
    X(BP_TRAIT_BLOCK_FILE, "block_file")     /* of the literal */                        \
    X(BP_TRAIT_BLOCK_OWNER, "block_owner")                                               \
    X(BP_TRAIT_BLOCK_SOURCE, "block_source")                                             \
    X(BP_TRAIT_CAPTURES, "block_captures")   /* their names */                           \
    X(BP_TRAIT_MODULE, "module")             /* the rest is there even when stripped */  \
    X(BP_TRAIT_SHAPE, "block_shape")         /* its signature and size */                \
    X(BP_TRAIT_OFFSET, "offset")             /* only where no file is known */

enum bp_trait {
    BP_TRAITS(BP_ENUMERATOR)
    BP_SAVED_TRAITS, /* a baseline leaves out the rest, which would change it with every build */
    BP_TRAIT_BUILD = BP_SAVED_TRAITS, /* of the literal's module */
    BP_TRAIT_ADDRESS,                 /* this and the next include their build */
    BP_TRAIT_BLOCK_ADDRESS,
    BP_TRAIT_IN_PROGRAM,              /* known if the line is in the run's first executable */
    BP_TRAIT_SUSPECTS,                /* known if the line is a guess; good within one run */
    BP_TRAIT_COUNT
};
/* clang-format on */

struct bp_traits {
    char *values[BP_TRAIT_COUNT]; /* owned; NULL if unknown */
    size_t item;                  /* the caller's number for the finding or spot */
    uint64_t line, address;       /* which order look-alikes; 0 if unknown */
};

struct bp_trait_list { /* an array as in array.h */
    struct bp_traits *entries;
    size_t count;
    const struct bp_profile *profile; /* NULL for a baseline */
};

/* `place` may be NULL, and `literal` BP_NONE. */
struct bp_traits *bp_add_site_traits(struct bp_trait_list *list, const struct bp_place *place,
                                     int32_t literal, size_t item);

/* Adds one entry for each literal that the finding is about, and at least one. So when a new
 * literal leaks through a line that was already known to leak, there is a new entry. */
void bp_add_finding_traits(struct bp_trait_list *list, const struct bp_finding *finding,
                           size_t item);
void bp_trait_list_clear(struct bp_trait_list *list);

typedef struct bp_trait_list bp_trait_list;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bp_trait_list, bp_trait_list_clear)
