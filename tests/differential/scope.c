#include "tests/differential/scope.h"

#include "tests/differential/signatures.h"
#include "tests/support/scratch.h"

void scope_add(struct scope *scope, struct variable variable)
{
    variable.next = scope->variables;
    scope->variables = scratch_own(g_memdup2(&variable, sizeof variable), g_free);
}

const struct variable *scope_choose(const struct scope *scope, unsigned kinds)
{
    const struct variable *chosen = NULL;
    for (const struct variable *variable = scope->variables; variable; variable = variable->next) {
        if (!(variable->kind & kinds))
            continue;
        chosen = variable;
        if (one_in(scope->draft->dice, 3))
            break;
    }
    return chosen;
}

struct scope scope_nested(const struct scope *outer)
{
    struct scope inner = *outer;
    inner.depth++;
    return inner;
}

static struct scope keep_only(const struct scope *scope, bool (*stays)(const struct variable *))
{
    struct scope narrowed = *scope;
    narrowed.variables = NULL;
    for (const struct variable *variable = scope->variables; variable; variable = variable->next)
        if (stays(variable))
            scope_add(&narrowed, *variable);
    return narrowed;
}

static bool can_be_shared(const struct variable *variable)
{
    return variable->kind == VALUE || variable->is_thread_safe;
}

struct scope scope_thread_safe(const struct scope *scope)
{
    struct scope narrowed = keep_only(scope, can_be_shared);
    narrowed.is_thread_safe = true;
    return narrowed;
}

static bool is_no_object(const struct variable *variable)
{
    return variable->kind != VALUE || !variable->type->is_object;
}

struct scope scope_without_objects(const struct scope *scope)
{
    return keep_only(scope, is_no_object);
}

const char *some_number(const struct scope *scope)
{
    const struct variable *variable = scope_choose(scope, VALUE | CELL);
    if (!variable)
        return scratch_printf("%d", roll(scope->draft->dice, 0, 9999));
    return scratch_printf("fold_%s(%s)", variable->type->name, variable->name);
}

const char *some_value(const struct scope *scope, const struct type *type)
{
    const struct variable *variable = scope_choose(scope, VALUE | CELL);
    if (variable && variable->type == type)
        return variable->name;
    return scratch_printf("make_%s(%s)", type->name, some_number(scope));
}

const char *some_call(const struct scope *scope, const char *callee,
                      const struct signature *signature)
{
    const char *arguments = "";
    for (int i = 0; i < signature->count; i++)
        arguments = list_add(arguments, some_value(scope, signature->parameters[i]));
    return scratch_printf("%s(%s)", callee, arguments);
}
