/* preload/host/symbols.h: looks in the loaded modules' dynamic symbol tables.
 * Unlike dlsym this takes no lock, never allocates and leaves dlerror alone. */
#pragma once
#include "preload/common/hints.h"
#include <link.h>

const struct link_map *bp_own_link_map(void);
const struct link_map *bp_link_map_at(uintptr_t address);
bool bp_is_own_code(uintptr_t address);
const struct link_map *bp_libc(void);
bool bp_is_in_libc(uintptr_t address);
bool bp_comes_with_libc(const struct link_map *module); /* libc, the loader or the vDSO */

/* Where `module` defines `name`; empty at 0 if it does not. */
struct bp_range bp_symbol_in(const struct link_map *module, const char *name);
bool bp_module_imports(const struct link_map *module, const char *name);

/* The words in a shared library that the loader fills with the address of `name`. */
void bp_each_import_slot(const struct link_map *module, const char *name,
                         void (*visit)(uintptr_t *slot, void *), void *argument);

void bp_each_export(const struct link_map *module, void (*visit)(uintptr_t address, void *),
                    void *argument);

/* Call before the first dlopen. Later modules may be unloaded at any moment, by another thread. */
void bp_note_first_modules(void);
const struct link_map *bp_next_first_module(const struct link_map *module);
bool bp_is_first_module(const struct link_map *module);

/* Of the modules that the process started with, the first from `first` on that defines `name`. */
const struct link_map *bp_definer_of(const char *name, const struct link_map *first);

bool bp_has_sanitizer(void);

/* The definition that ours hides, or NULL. */
void *bp_next_symbol(const char *name);

/* The same for a function that we wrap, looked up once. */
#define BP_NEXT(name) BP_NEXT_AS(__typeof__(name), #name)
#define BP_NEXT_AS(type, name)                                                                     \
    ({                                                                                             \
        static __typeof__(type) *next_;                                                            \
        if (!bp_peek(next_))                                                                       \
            bp_poke(next_, (__typeof__(next_))bp_next_symbol(name));                               \
        bp_peek(next_);                                                                            \
    })
