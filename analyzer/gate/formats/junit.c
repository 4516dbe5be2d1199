/* JUnit XML: one test case for each finding, budget and gap, in one suite. */
#include "analyzer/gate/formats/formats.h"
#include "analyzer/gate/formats/wording.h"

enum outcome { PASSED, FAILURE, ERROR, SKIPPED, OUTCOME_COUNT };

struct test_case {
    const char *group, *name;
    enum outcome outcome;
    const char *message, *details; /* either may be NULL if it passed */
    const char *file;              /* may be NULL */
    int line;
};

struct suite {
    GString *cases;
    size_t total, counts[OUTCOME_COUNT];
};

G_GNUC_PRINTF(2, 3) static void append_escaped(GString *xml, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(xml, text);
}

static void add_case(struct suite *suite, struct test_case test)
{
    static const char *const elements[] = {
        [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"};
    GString *xml = suite->cases;
    suite->total++;
    suite->counts[test.outcome]++;
    append_escaped(xml, "    <testcase classname=\"blockprof.%s\" name=\"%s\"", test.group,
                   test.name);
    if (test.file)
        append_escaped(xml, " file=\"%s\" line=\"%d\"", test.file, test.line);
    g_string_append(xml, " time=\"0\">\n");
    const char *details = test.details ? test.details : test.message;
    if (test.outcome == SKIPPED)
        append_escaped(xml, "      <skipped message=\"%s\"/>\n", test.message);
    else if (test.outcome != PASSED)
        append_escaped(xml, "      <%s type=\"%s\" message=\"%s\">%s</%s>\n",
                       elements[test.outcome], test.group, test.message, details,
                       elements[test.outcome]);
    else if (details)
        append_escaped(xml, "      <system-out>%s</system-out>\n", details);
    g_string_append(xml, "    </testcase>\n");
}

/* CI services follow a test by its name, so that holds no line number and no count. */
static void add_finding(struct suite *suite, const struct bp_verdict *verdict,
                        const struct bp_judged *judged)
{
    static const enum outcome outcomes[BP_STANDING_COUNT] = {[BP_STANDING_FAILS] = FAILURE,
                                                             [BP_STANDING_TOLERATED] = PASSED,
                                                             [BP_STANDING_KNOWN] = SKIPPED};
    const struct bp_finding *finding = judged->finding;
    const struct bp_place *place = finding->place;
    const char *kind = bp_finding_kind_names[finding->kind];
    g_autofree char *name =
        g_strdup_printf("%s in %s [%s]", kind,
                        place && place->function ? place->name : "unnamed code", finding->identity);
    g_autofree char *details = bp_finding_details(verdict->analysis->profile, finding);
    g_autofree char *file = bp_finding_file(verdict, finding);
    const char *message =
        judged->standing == BP_STANDING_KNOWN ? "in the baseline" : finding->title;
    add_case(suite, (struct test_case){kind, name, outcomes[judged->standing], message, details,
                                       file, place ? place->line : 0});
}

static void add_obstacles(struct suite *suite, const struct bp_verdict *verdict)
{
    for (size_t i = 0; i < verdict->budget_count; i++) {
        const struct bp_spending *budget = &verdict->budgets[i];
        add_case(suite,
                 (struct test_case){"budget", budget->name, budget->broken ? FAILURE : PASSED,
                                    .message = budget->summary});
    }
    g_autoptr(GString) gaps = g_string_new(NULL);
    for (size_t i = 0; i < verdict->gaps->count; i++) {
        g_autofree char *sentence = bp_error_text(&verdict->gaps->items[i]);
        g_string_append_printf(gaps, "%s\n", sentence);
    }
    add_case(suite,
             (struct test_case){"evidence", "every process was checked", gaps->len ? ERROR : PASSED,
                                gaps->len ? "evidence is missing" : NULL,
                                .details = gaps->len ? gaps->str : NULL});
    if (verdict->command_failure)
        add_case(suite, (struct test_case){"command", "the command succeeded", FAILURE,
                                           .message = verdict->command_failure});
}

void bp_write_junit(FILE *out, const struct bp_verdict *verdict)
{
    g_autoptr(GString) cases = g_string_new(NULL);
    struct suite suite = {.cases = cases};
    for (size_t i = 0; i < verdict->finding_count; i++)
        add_finding(&suite, verdict, &verdict->findings[i]);
    add_obstacles(&suite, verdict);
    g_autofree char *totals =
        g_strdup_printf("name=\"blockprof\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                        suite.total, suite.counts[FAILURE], suite.counts[ERROR]);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<testsuites %s>\n"
            "  <testsuite %s skipped=\"%zu\">\n%s"
            "  </testsuite>\n"
            "</testsuites>\n",
            totals, totals, suite.counts[SKIPPED], cases->str);
}
