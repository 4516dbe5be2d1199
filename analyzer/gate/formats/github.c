/* GitHub Actions' workflow commands, which it shows beside the lines of a pull request. */
#include "analyzer/gate/formats/formats.h"
#include "analyzer/gate/formats/wording.h"

#include <string.h>

#define SPECIAL_IN_MESSAGES "%\r\n"
#define SPECIAL_IN_PROPERTIES SPECIAL_IN_MESSAGES ":,"

struct annotation {
    const char *level, *title, *message;
    const char *file; /* may be NULL */
    int line;
};

static void put_escaped(FILE *out, const char *text, const char *special)
{
    for (; *text; text++)
        fprintf(out, strchr(special, *text) ? "%%%02X" : "%c", *text);
}

static void annotate(FILE *out, struct annotation annotation)
{
    fprintf(out, "::%s ", annotation.level);
    if (annotation.file) {
        fputs("file=", out);
        put_escaped(out, annotation.file, SPECIAL_IN_PROPERTIES);
        fprintf(out, ",line=%d,", MAX(annotation.line, 1));
    }
    fputs("title=", out);
    put_escaped(out, annotation.title, SPECIAL_IN_PROPERTIES);
    fputs("::", out);
    put_escaped(out, annotation.message, SPECIAL_IN_MESSAGES);
    fputc('\n', out);
}

static void annotate_finding(FILE *out, const struct bp_verdict *verdict,
                             const struct bp_judged *judged)
{
    const struct bp_finding *finding = judged->finding;
    g_autofree char *title =
        g_strdup_printf("%s: %s", bp_finding_kind_names[finding->kind], finding->title);
    g_autofree char *details = bp_finding_details(verdict->analysis->profile, finding);
    g_autofree char *file = bp_finding_file(verdict, finding);
    annotate(out, (struct annotation){bp_judged_level(judged), title, details, file,
                                      file ? finding->place->line : 0});
}

void bp_write_github_annotations(FILE *out, const struct bp_verdict *verdict)
{
    /* A command must start its line, and the program's last line may have had no end. */
    fputc('\n', out);
    for (size_t i = 0; i < verdict->finding_count; i++) {
        if (verdict->findings[i].standing != BP_STANDING_KNOWN)
            annotate_finding(out, verdict, &verdict->findings[i]);
    }
    for (size_t i = 0; i < verdict->budget_count; i++) {
        if (verdict->budgets[i].broken)
            annotate(out, (struct annotation){"error", "broken budget",
                                              .message = verdict->budgets[i].summary});
    }
    for (size_t i = 0; i < verdict->gaps->count; i++) {
        g_autofree char *sentence = bp_error_text(&verdict->gaps->items[i]);
        annotate(out, (struct annotation){"error", "missing evidence", .message = sentence});
    }
}
