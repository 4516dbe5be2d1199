#include "tests/blame/idiom.h"

#include "tests/support/support.h"

static const char *const section_names[SECTION_COUNT] = {"code", "take",    "use",
                                                         "end",  "finally", "peek"};
static const char *const line_kind_names[LINE_KIND_COUNT] = {"",       "@keep", "@takes", "@drop",
                                                             "@clear", "@ends", "@extra"};

static int index_of(const char *word, const char *const *names, int count)
{
    int index = 0;
    while (index < count && strcmp(names[index], word) != 0)
        index++;
    cr_assert(index < count, "an idiom has the unknown word %s", word);
    return index;
}

static GArray *new_array(size_t item_size)
{
    return scratch_own(g_array_new(FALSE, FALSE, item_size), (GDestroyNotify)g_array_unref);
}

static void add_line(struct idiom *idiom, enum section section, const char *text)
{
    int indent = (int)strspn(text, " ");
    struct idiom_line line = {section, PLAIN, indent, "", text + indent};
    if (*line.text == '@') {
        char **words = scratch_own(g_strsplit(line.text, " ", 3), (GDestroyNotify)g_strfreev);
        cr_assert_eq(g_strv_length(words), 3, "%s: too short: %s", idiom->name, text);
        line.kind = index_of(words[0], line_kind_names, LINE_KIND_COUNT);
        line.references = words[1];
        line.text = words[2];
    }
    g_array_append_val(idiom->lines, line);
    idiom->sections |= 1U << section;
}

const GArray *idioms_read(const char *name)
{
    const char *text = scratch_read(scratch_printf(SOURCE_ROOT "/tests/blame/idioms/%s.txt", name));
    GArray *idioms = new_array(sizeof(struct idiom));
    enum section section = CODE;
    for (char **line = scratch_own(g_strsplit(text, "\n", -1), (GDestroyNotify)g_strfreev); *line;
         line++) {
        if (g_str_has_prefix(*line, "=== ")) {
            struct idiom idiom = {*line + strlen("=== "), new_array(sizeof(struct idiom_line)), 0};
            g_array_append_val(idioms, idiom);
        } else if (g_str_has_prefix(*line, "== ")) {
            section = index_of(*line + strlen("== "), section_names, SECTION_COUNT);
        } else if (**line) {
            add_line(&g_array_index(idioms, struct idiom, idioms->len - 1), section, *line);
        }
    }
    return idioms;
}
