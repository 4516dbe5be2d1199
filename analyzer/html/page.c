#include "analyzer/html/page.h"

#include <glib.h>
#include <string.h>

/* Defines `name` as the files' text, one after another, with a NUL at the end. */
#define EMBED(name, files)                                                                         \
    __asm__(".pushsection .rodata\n.globl " #name "\n" #name ":\n" files ".byte 0\n.popsection");  \
    extern const char name[] /* NOLINT(bugprone-macro-parentheses): it is a declaration */
#define PART(file) ".incbin \"analyzer/html/page/" file "\"\n"
/* clang-format off */
#define SHARED_SCRIPTS \
    PART("dom.js") PART("format.js") PART("graph.js") PART("table.js") PART("address.js") \
    PART("call-tree.js") PART("flame-canvas.js") PART("flame.js") \
    PART("stacks.js") PART("cycle.js") PART("findings.js") PART("shell.js")
/* clang-format on */

EMBED(bp_page_markup, PART("page.html"));
EMBED(bp_page_style, PART("page.css") PART("narrow.css"));
EMBED(bp_page_shared_script, SHARED_SCRIPTS);
EMBED(bp_page_report_script, PART("summary.js") PART("spot-details.js") PART("hot-spots.js")
                                 PART("timeline.js") PART("report.js"));
EMBED(bp_page_diff_script, PART("diff.js"));

/* Copies the markup up to the end of `tag`, and returns the rest. */
static const char *put_through(FILE *out, const char *markup, const char *tag)
{
    const char *found = strstr(markup, tag);
    g_assert(found);
    size_t length = (size_t)(found - markup) + strlen(tag);
    fwrite(markup, 1, length, out);
    return markup + length;
}

/* JSON has "<" only inside strings. Without it, nothing can end the script element. */
static int put_json(const char *text, size_t size, void *out)
{
    const char *end = text + size;
    for (const char *angle; (angle = memchr(text, '<', (size_t)(end - text))); text = angle + 1) {
        fwrite(text, 1, (size_t)(angle - text), out);
        fputs("\\u003c", out);
    }
    fwrite(text, 1, (size_t)(end - text), out);
    return 0;
}

void bp_write_page(FILE *out, enum bp_page page, const json_t *data)
{
    const char *rest = put_through(out, bp_page_markup, "<style>");
    fputs(bp_page_style, out);
    rest = put_through(out, rest, "<script id=\"data\" type=\"application/json\">");
    json_dump_callback(data, put_json, out, JSON_COMPACT);
    rest = put_through(out, rest, "<script>");
    fputs(bp_page_shared_script, out);
    fputs(page == BP_PAGE_REPORT ? bp_page_report_script : bp_page_diff_script, out);
    fputs(rest, out);
}
