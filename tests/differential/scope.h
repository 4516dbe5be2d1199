/* tests/differential/scope.h: the variables that a generated statement may use, and expressions
 * made of them. A nested scope starts as a copy of the outer one, so a literal captures whatever
 * its statements happen to choose. */
#pragma once
#include "tests/differential/draft.h"

enum variable_kind { VALUE = 1, CELL = 2, BLOCK = 4 };

struct variable {
    enum variable_kind kind;
    const char *name;
    const struct type *type;           /* of a value or cell */
    const struct signature *signature; /* of a block */
    bool is_thread_safe;               /* threads may use it side by side */
    const struct variable *next;
};

struct scope {
    struct draft *draft;
    const struct variable *variables;
    const char *hash;    /* the u64 that this function or literal mixes all it computes into */
    int depth;           /* how many statements lie around it */
    bool is_thread_safe; /* it must change nothing that another call of it can see */
};

void scope_add(struct scope *scope, struct variable variable);
/* One of the variables whose kind is among `kinds`, or NULL. Recent ones are likelier. */
const struct variable *scope_choose(const struct scope *scope, unsigned kinds);

struct scope scope_nested(const struct scope *outer);
/* The same scope, with only what threads can share, or without what has a destructor. */
struct scope scope_thread_safe(const struct scope *scope);
struct scope scope_without_objects(const struct scope *scope);

/* Expressions that only read. */
const char *some_number(const struct scope *scope);
const char *some_value(const struct scope *scope, const struct type *type);
/* "CALLEE(ARGUMENTS)". */
const char *some_call(const struct scope *scope, const char *callee,
                      const struct signature *signature);
