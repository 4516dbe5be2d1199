// What the programs here share. In each, a block has several references, and the guilty line is
// marked with what the report must make of it: `certain`, the `likeliest`, or a `suspect`.
// Where the run cannot tell two lines apart, both are suspects.
#pragma once
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

typedef void (^handler_t)(void);

#define PRINTING(number) ^{ printf("%d\n", (int)(number)); }
