/* analyzer/html/page.h: puts the embedded page together around its data. */
#pragma once
#include <jansson.h>
#include <stdio.h>

enum bp_page { BP_PAGE_REPORT, BP_PAGE_DIFF };

void bp_write_page(FILE *out, enum bp_page page, const json_t *data);
