/* Names the tests that were skipped, and why. Criterion itself says nothing of them, so a run that
 * tried nothing would look like one that passed. */
#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/stats.h>
#include <glib.h>

static bool was_skipped_for_a_reason(const struct criterion_test_stats *run)
{
    /* A test that --filter left out has the same status, and no message. */
    return run->test_status == CR_STATUS_SKIPPED && run->message && *run->message;
}

static gboolean print_count(void *line, void *count, G_GNUC_UNUSED void *unused)
{
    g_printerr("[SKIP] %s (%u skipped)\n", (char *)line, GPOINTER_TO_UINT(count));
    return FALSE;
}

static int compare_lines(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return strcmp(a, b);
}

ReportHook(POST_ALL)(struct criterion_global_stats *all)
{
    g_autoptr(GTree) counts = g_tree_new_full(compare_lines, NULL, g_free, NULL);
    for (const struct criterion_suite_stats *suite = all->suites; suite; suite = suite->next) {
        for (const struct criterion_test_stats *run = suite->tests; run; run = run->next) {
            if (!was_skipped_for_a_reason(run))
                continue;
            char *line =
                g_strdup_printf("%s::%s: %s", run->test->category, run->test->name, run->message);
            unsigned count = GPOINTER_TO_UINT(g_tree_lookup(counts, line));
            g_tree_insert(counts, line, GUINT_TO_POINTER(count + 1));
        }
    }
    g_tree_foreach(counts, print_count, NULL);
}
