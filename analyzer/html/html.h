/* analyzer/html/html.h: the report and the diff, each as one page that works offline.
 * A page is the files of page/ and the analysis as JSON. Its scripts only filter, add up and draw,
 * and they put the program's text in text nodes, never in markup. */
#pragma once
#include "analyzer/diff/diff_view.h"

bp_view bp_write_html_report;
bp_diff_view bp_write_html_diff;
