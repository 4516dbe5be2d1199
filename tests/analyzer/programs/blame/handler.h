// What the programs here share. Each leaks a block that has several references, and marks the line
// that should be blamed. In a toss-up, every line that must be offered is marked.
#pragma once
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

typedef void (^handler_t)(void);

#define PRINTING(number) ^{ printf("%d\n", (int)(number)); }
