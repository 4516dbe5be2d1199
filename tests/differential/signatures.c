#include "tests/differential/signatures.h"

#include "tests/support/scratch.h"

const struct type type_u64 = {"u64", .passes_dots = true};
static const struct type traced = {"traced", .is_object = true};
static const struct type other_types[] = {
    {.name = "u8"},
    {.name = "u32", .passes_dots = true},
    {.name = "f32"},
    {.name = "f64", .passes_dots = true},
    {.name = "f80", .passes_dots = true},
    {.name = "pair", .passes_dots = true},
    {.name = "record", .passes_dots = true},
    {.name = "vector", .passes_dots = true},
    {.name = "widest", .is_over_aligned = true},
};

static const struct type *choose_type(struct draft *draft)
{
    if (draft->recipe->is_cpp && one_in(draft->dice, 4))
        return &traced;
    if (one_in(draft->dice, 5))
        return &type_u64;
    return &other_types[roll(draft->dice, 0, G_N_ELEMENTS(other_types) - 1)];
}

const struct type *choose_variable_type(struct draft *draft)
{
    const struct type *type = choose_type(draft);
    return type->is_over_aligned ? &type_u64 : type;
}

static bool fits(const struct signature *signature, int place, const struct type *type)
{
    if (signature->named == signature->count)
        return true;
    /* gcc and clang disagree on where a variadic function finds a named vector over 16 bytes. */
    if (type->is_over_aligned)
        return false;
    /* va_start() makes the same demand of the last named parameter. */
    return type->passes_dots || place < signature->named - 1;
}

static struct signature make_signature(struct draft *draft, int id)
{
    struct signature signature = {.id = id};
    signature.result = one_in(draft->dice, 5) ? NULL : choose_type(draft);
    int most = one_in(draft->dice, 3) ? MOST_PARAMETERS : 3;
    signature.named = signature.count = roll(draft->dice, 0, most);
    if (signature.count > 1 && one_in(draft->dice, 3))
        signature.named = roll(draft->dice, 1, signature.count - 1);
    for (int i = 0; i < signature.count; i++) {
        const struct type *type = choose_type(draft);
        signature.parameters[i] = fits(&signature, i, type) ? type : &type_u64;
    }
    return signature;
}

void declare_signatures(struct draft *draft)
{
    for (int id = 0; id < SIGNATURES; id++) {
        draft->signatures[id] = make_signature(draft, id);
        const struct signature *signature = &draft->signatures[id];
        BLOCKS_LINE(draft, "typedef %s (^block_%d)(%s);", result_name(signature), id,
                    parameter_list(signature, NULL, "p"));
        FOREIGN_LINE(draft, "typedef %s (*invoke_%d)(%s);", result_name(signature), id,
                     parameter_list(signature, "const void *block", "p"));
    }
}

const struct signature *choose_signature(struct draft *draft)
{
    return &draft->signatures[roll(draft->dice, 0, SIGNATURES - 1)];
}

const char *result_name(const struct signature *signature)
{
    return signature->result ? signature->result->name : "void";
}

const char *list_add(const char *list, const char *item)
{
    return *list ? scratch_printf("%s, %s", list, item) : item;
}

const char *parameter_list(const struct signature *signature, const char *first, const char *name)
{
    const char *list = first ? first : "";
    for (int i = 0; i < signature->named; i++)
        list = list_add(list, scratch_printf("%s %s_%d", signature->parameters[i]->name, name, i));
    if (signature->named < signature->count)
        list = list_add(list, "...");
    return *list ? list : "void";
}

void write_argument_folding(struct text *text, const struct signature *signature, const char *name,
                            const char *hash)
{
    for (int i = 0; i < signature->named; i++)
        write_line(text, "%s = mix(%s, fold_%s(%s_%d));", hash, hash,
                   signature->parameters[i]->name, name, i);
    if (signature->named == signature->count)
        return;
    write_line(text, "va_list rest;");
    write_line(text, "va_start(rest, %s_%d);", name, signature->named - 1);
    for (int i = signature->named; i < signature->count; i++) {
        const char *type = signature->parameters[i]->name;
        write_line(text, "%s = mix(%s, fold_%s(va_arg(rest, %s)));", hash, hash, type, type);
    }
    write_line(text, "va_end(rest);");
}

const char *folded_call(const struct signature *signature, const char *call, const char *hash)
{
    if (!signature->result)
        return scratch_printf("%s;", call);
    return scratch_printf("%s = mix(%s, fold_%s(%s));", hash, hash, signature->result->name, call);
}

void write_return(struct text *text, const struct signature *signature, const char *hash)
{
    if (signature->result)
        write_line(text, "return make_%s(%s);", signature->result->name, hash);
    else
        write_line(text, "note(\"result\", %s, 0);", hash);
}
