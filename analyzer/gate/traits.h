/* analyzer/gate/traits.h: what a finding is known by in another build.
 * No trait holds a folder or a line number. Any but the kind may be unknown. */
#pragma once
#include "analyzer/analysis/finding.h"

/* clang-format off */
#define BP_TRAITS(X)                                                                   \
    X(BP_TRAIT_KIND, "kind")                                                           \
    X(BP_TRAIT_FILE, "file")                 /* of the line to fix */                  \
    X(BP_TRAIT_FUNCTION, "function")                                                   \
    X(BP_TRAIT_SOURCE, "source")                                                       \
    X(BP_TRAIT_BLOCK_FILE, "block_file")     /* of the literal */                      \
    X(BP_TRAIT_BLOCK_OWNER, "block_owner")                                             \
    X(BP_TRAIT_BLOCK_SOURCE, "block_source")                                           \
    X(BP_TRAIT_MODULE, "module")             /* the rest is there even when stripped */ \
    X(BP_TRAIT_SHAPE, "block_shape")         /* its signature and size */              \
    X(BP_TRAIT_OFFSET, "offset")             /* only where no function is known */

enum bp_trait { BP_TRAITS(BP_ENUMERATOR) BP_TRAIT_COUNT };
/* clang-format on */
extern const char *const bp_trait_names[BP_TRAIT_COUNT];

struct bp_traits {
    char *values[BP_TRAIT_COUNT]; /* owned; NULL if unknown */
};

struct bp_trait_list { /* an array as in array.h */
    struct bp_traits *entries;
    size_t count;
};

/* Adds one entry for each literal that the finding is about, and at least one. So when a new
 * literal leaks through a line that was already known to leak, there is a new entry. */
void bp_add_traits(struct bp_trait_list *list, const struct bp_profile *profile,
                   const struct bp_finding *finding);
void bp_trait_list_clear(struct bp_trait_list *list);
