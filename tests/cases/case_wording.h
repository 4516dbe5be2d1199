/* tests/cases/case_wording.h: holds the text report to a program's `says` and `never` lines. */
#pragma once
#include "tests/cases/case_header.h"

/* `label` starts every message. */
void expect_case_wording(const char *label, const struct case_header *header, const char *profiles);
