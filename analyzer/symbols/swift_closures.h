/* analyzer/symbols/swift_closures.h: from the function that a Swift closure value points to, which
 * is usually a forwarder with no line, to the closure as it was written. */
#pragma once
#include "analyzer/symbols/arch/branches.h"
#include "analyzer/symbols/code_map.h"

struct bp_swift_closures;

/* Borrows both; `code` may be NULL. */
struct bp_swift_closures *bp_swift_closures_new(struct bp_code_map *code,
                                                const struct bp_machine_code *machine_code);
void bp_swift_closures_free(struct bp_swift_closures *closures);

/* Sets the place's `symbol`, and its `file` and `line` if they are known. They last as long as
 * `closures`. */
void bp_find_swift_closure(struct bp_swift_closures *closures, uint64_t address, const char *symbol,
                           struct bp_place *place);
