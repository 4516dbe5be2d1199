#include "tests/blame/owner.h"

#include "tests/support/support.h"

/* One line of an idiom while it is written. */
struct statement {
    struct owner *owner;
    struct source_file *file;
    int indent;
    bool is_guilty;
};

const char *put_line(struct source_file *file, int indent, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(file->text, "%*s%s\n", indent, "", text);
    return scratch_printf("%s:%d", file->name, ++file->lines);
}

void put_shared_helpers(struct writing *writing, struct source_file *file)
{
    const char *linkage =
        g_rand_boolean(writing->naming.random) ? "static" : "__attribute__((noinline))";
    put_line(file, 0, "#define RETAIN(block) Block_copy(block)");
    put_line(file, 0, "#define RELEASE(block) Block_release(block)");
    put_line(file, 0, "static int failed(void) { static int calls; return calls++ %% 3 == 0; }");
    put_line(file, 0, "%s handler_t share(handler_t block) {", linkage);
    writing->retain = put_line(file, 4, "return Block_copy(block);");
    put_line(file, 0, "}");
    put_line(file, 0, "%s void unshare_block(const void *block) {", linkage);
    writing->release = put_line(file, 4, "Block_release(block);");
    put_line(file, 0, "}");
    put_line(file, 0, "%s void empty(handler_t *slot) {", linkage);
    writing->clear = put_line(file, 4, "Block_release(*slot);");
    put_line(file, 4, "*slot = NULL;");
    put_line(file, 0, "}");
}

static bool takes(const struct idiom_line *line)
{
    return line->kind == KEEP || line->kind == TAKES;
}

static bool releases(const struct idiom_line *line)
{
    return line->kind == DROP || line->kind == CLEAR || line->kind == EXTRA;
}

static bool can_cause(const struct idiom_line *line, enum mistake mistake)
{
    if (takes(line) || line->kind == EXTRA)
        return mistake == OVER_RELEASE;
    if (line->kind == PLAIN)
        return mistake == LEAK && strstr(line->text, "$block");
    return mistake == LEAK && strlen(line->references) == 1;
}

bool owner_make_mistake(struct owner *owner, enum mistake mistake)
{
    GRand *random = owner->writing->naming.random;
    int choices = 0;
    for (size_t i = 0; i < owner->idiom->lines->len; i++) {
        const struct idiom_line *line = &g_array_index(owner->idiom->lines, struct idiom_line, i);
        /* Nearly every idiom has room for a needless copy, which would crowd out the rest. */
        bool is_passed_over = line->kind == PLAIN && g_rand_int_range(random, 0, 4);
        if (can_cause(line, mistake) && !is_passed_over &&
            g_rand_int_range(random, 0, ++choices) == 0)
            owner->mistaken = line;
    }
    owner->only_sometimes = g_rand_boolean(random);
    return choices;
}

static bool is_guilty(const struct owner *owner, const struct idiom_line *line)
{
    const struct idiom_line *mistaken = owner->mistaken;
    if (!mistaken || mistaken->kind == PLAIN)
        return line == mistaken;
    return (can_cause(mistaken, LEAK) ? takes(line) : releases(line)) &&
           strpbrk(line->references, mistaken->references);
}

static const char *expand(struct owner *owner, const char *text, const char *block)
{
    g_autoptr(GString) result = g_string_new(NULL);
    for (const char *dollar; (dollar = strchr(text, '$'));) {
        int length = (int)strspn(dollar + 1, "abcdefghijklmnopqrstuvwxyz2");
        const char *word = scratch_printf("%.*s", length, dollar + 1);
        g_string_append_len(result, text, dollar - text);
        if (strcmp(word, "static") == 0)
            g_string_append(result, owner->keeps_frames ? "__attribute__((noinline))" : "static");
        else
            g_string_append(result, strcmp(word, "block") ? names_get(&owner->names, word) : block);
        text = dollar + 1 + length;
    }
    return scratch_printf("%s%s", result->str, text);
}

static int roll(const struct statement *statement, int sides)
{
    return g_rand_int_range(statement->owner->writing->naming.random, 0, sides);
}

/* Writes the line that copies or releases, by itself or through the helper at that position. */
static void put_event(const struct statement *statement, const char *helper, const char *text)
{
    const char *position = put_line(statement->file, statement->indent, "%s", text);
    struct generated *result = statement->owner->writing->result;
    cr_assert(result->guilty_count < G_N_ELEMENTS(result->guilty));
    if (statement->is_guilty)
        result->guilty[result->guilty_count++] = (struct guilty_line){position, helper};
}

static void put_keep(const struct statement *statement, const char *assignment)
{
    const char *equals = strstr(assignment, " = "), *block = equals + strlen(" = ");
    const char *target = scratch_printf("%.*s", (int)(equals - assignment), assignment);
    switch (roll(statement, 12)) {
    case 0:
        put_event(statement, statement->owner->writing->retain,
                  scratch_printf("%s = share(%s);", target, block));
        break;
    case 1:
        put_event(statement, NULL, scratch_printf("%s = RETAIN(%s);", target, block));
        break;
    case 2:
    case 3: {
        const char *temporary =
            names_get(&statement->owner->names, scratch_printf("own%d", statement->file->lines));
        put_event(statement, NULL,
                  scratch_printf("handler_t %s = Block_copy(%s);", temporary, block));
        put_line(statement->file, statement->indent, "%s = %s;", target, temporary);
        break;
    }
    case 4:
        put_line(statement->file, statement->indent, "%s =", target);
        put_event(statement, NULL, scratch_printf("    Block_copy(%s);", block));
        break;
    case 5:
        put_event(statement, NULL,
                  scratch_printf("%s = work >= 0 ? Block_copy(%s) : (handler_t)0;", target, block));
        break;
    default:
        put_event(statement, NULL, scratch_printf("%s = Block_copy(%s);", target, block));
    }
}

static void put_drop(const struct statement *statement, const char *block)
{
    switch (roll(statement, 10)) {
    case 0:
        put_event(statement, statement->owner->writing->release,
                  scratch_printf("unshare_block(%s);", block));
        break;
    case 1:
        put_event(statement, NULL, scratch_printf("RELEASE(%s);", block));
        break;
    case 2:
        put_event(statement, NULL, scratch_printf("if (%s) Block_release(%s);", block, block));
        break;
    default:
        put_event(statement, NULL, scratch_printf("Block_release(%s);", block));
    }
}

static void put_clear(const struct statement *statement, const char *slot)
{
    int spelling = roll(statement, 6);
    if (spelling == 0) {
        put_event(statement, statement->owner->writing->clear, scratch_printf("empty(&%s);", slot));
    } else if (spelling < 3) {
        const char *temporary = names_get(&statement->owner->names,
                                          scratch_printf("local%d", statement->file->lines + 3));
        put_line(statement->file, statement->indent, "handler_t %s = %s;", temporary, slot);
        put_line(statement->file, statement->indent, "%s = NULL;", slot);
        put_drop(statement, temporary);
    } else {
        put_drop(statement, slot);
        put_line(statement->file, statement->indent, "%s = NULL;", slot);
    }
}

static void put_as_meant(const struct statement *statement, enum line_kind kind, const char *text)
{
    if (kind == KEEP)
        put_keep(statement, text);
    else if (kind == DROP || kind == EXTRA)
        put_drop(statement, text);
    else if (kind == CLEAR)
        put_clear(statement, text);
    else
        put_event(statement, NULL, text);
}

static void put_without_copy(const struct statement *statement, enum line_kind kind,
                             const char *text)
{
    g_autoptr(GString) changed = g_string_new(text);
    g_string_replace(changed, "Block_copy", "", 1);
    put_line(statement->file, statement->indent, "%s%s", changed->str, kind == KEEP ? ";" : "");
}

static void put_without_release(struct statement statement, enum line_kind kind, const char *text)
{
    if (statement.owner->only_sometimes) {
        put_line(statement.file, statement.indent, "if (!failed()) {");
        statement.indent += 4;
        put_as_meant(&statement, kind, text);
        statement.indent -= 4;
        put_line(statement.file, statement.indent, "}");
    }
    if (kind == CLEAR)
        put_line(statement.file, statement.indent, "%s = NULL;", text);
}

static void put_idiom_line(struct statement statement, const struct idiom_line *line,
                           const char *block)
{
    bool is_mistaken = line == statement.owner->mistaken;
    if (is_mistaken && line->kind == PLAIN)
        block = scratch_printf("Block_copy(%s)", block);
    const char *text = expand(statement.owner, line->text, block);
    if (line->kind == EXTRA && !is_mistaken)
        return;
    if (!is_mistaken || line->kind == PLAIN || line->kind == EXTRA)
        put_as_meant(&statement, line->kind, text);
    else if (takes(line))
        put_without_copy(&statement, line->kind, text);
    else
        put_without_release(statement, line->kind, text);
}

void owner_put_section(struct owner *owner, enum section section, const char *block,
                       struct source_file *file, int indent)
{
    for (size_t i = 0; i < owner->idiom->lines->len; i++) {
        const struct idiom_line *line = &g_array_index(owner->idiom->lines, struct idiom_line, i);
        if (line->section == section)
            put_idiom_line(
                (struct statement){owner, file, indent + line->indent, is_guilty(owner, line)},
                line, block);
    }
}

const char *owner_peek(struct owner *owner)
{
    const GArray *lines = owner->idiom->lines;
    return expand(owner, g_array_index(lines, struct idiom_line, lines->len - 1).text, NULL);
}
