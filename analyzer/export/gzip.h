/* analyzer/export/gzip.h: writes bytes to a stream as one gzip member. */
#pragma once
#include <stdint.h>
#include <stdio.h>

void bp_write_gzip(FILE *out, const uint8_t *bytes, size_t size);
