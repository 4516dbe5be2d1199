#include "analyzer/gate/formats/wording.h"

#include "analyzer/base/text.h"
#include "analyzer/gate/source_root.h"
#include "analyzer/views/text_findings.h"

#include <string.h>

char *bp_finding_details(const struct bp_profile *profile, const struct bp_finding *finding)
{
    char *text = NULL;
    size_t size;
    struct bp_pen pen = {.out = open_memstream(&text, &size), .profile = profile};
    if (!pen.out)
        return g_strdup(finding->title);
    bp_put_finding(&pen, finding);
    fclose(pen.out);
    return g_strstrip(text);
}

char *bp_unused_suppression_sentence(const struct bp_suppression *rule)
{
    g_autofree char *file = bp_printable(rule->file, strlen(rule->file));
    return g_strdup_printf("%s:%zu: unused suppression %s:%s", file, rule->line,
                           bp_finding_kind_names[rule->kind], rule->pattern);
}

const char *bp_judged_level(const struct bp_judged *judged)
{
    static const char *const levels[BP_STANDING_COUNT] = {[BP_STANDING_FAILS] = "error",
                                                          [BP_STANDING_TOLERATED] = "warning",
                                                          [BP_STANDING_KNOWN] = "note"};
    return levels[judged->standing];
}

char *bp_finding_file(const struct bp_verdict *verdict, const struct bp_finding *finding)
{
    const char *file = finding->place ? finding->place->file : NULL;
    return file ? bp_path_from_root(verdict->source_root, file) : NULL;
}
