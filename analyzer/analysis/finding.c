#include "analyzer/analysis/finding.h"

const char *const bp_finding_kind_names[] = {BP_FINDING_KINDS(BP_NAME) NULL};
const char *const bp_severity_names[] = {"error", "warning", "note", NULL};
const char *const bp_trace_role_names[] = {"use", "unbalanced", "copy", "release", NULL};
const char *const bp_object_kind_names[] = {
    "block", "cell", "malloc", "dispatch", "root", "object", "library-object", "closure", NULL};

static void clear_finding(struct bp_finding *finding)
{
    g_free(finding->traces);
    g_free(finding->stacks);
    g_free(finding->processes);
    g_free(finding->members);
    g_free(finding->ledger);
    g_free(finding->cycle.items);
    g_free(finding->paths);
}

void bp_findings_clear(struct bp_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        clear_finding(&findings->items[i]);
    g_free(findings->items);
    *findings = (struct bp_findings){0};
}
