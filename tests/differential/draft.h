/* tests/differential/draft.h: the text of a program while it is generated. */
#pragma once
#include "tests/differential/dice.h"
#include "tests/differential/recipe.h"

enum { SIGNATURES = 5, MOST_PARAMETERS = 12 };

/* One of the types in programs/common.h, which has make_NAME() and fold_NAME() for each. */
struct type {
    const char *name;
    bool is_object;       /* has a destructor, so only C++ has it */
    bool is_over_aligned; /* the stock runtimes would misalign a capture of it */
    bool passes_dots;     /* arrives unchanged as a variadic argument */
};

/* The type block_ID. */
struct signature {
    int id;
    const struct type *result; /* NULL for void */
    const struct type *parameters[MOST_PARAMETERS];
    int count, named; /* those after the first `named` are variadic */
};

struct text {
    GString *lines;
    int open_braces;
};

struct draft {
    const struct recipe *recipe;
    GRand *dice;
    struct text header;  /* included by both parts */
    struct text blocks;  /* the part that clang builds with -fblocks */
    struct text foreign; /* the part that knows blocks only by their ABI */
    struct signature signatures[SIGNATURES];
    int names;
};

const char *new_name(struct draft *draft, const char *stem);
/* Adds a line to a text, indented by the braces that are open there. */
void write_line(struct text *text, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define BLOCKS_LINE(draft, ...) write_line(&(draft)->blocks, __VA_ARGS__)
#define FOREIGN_LINE(draft, ...) write_line(&(draft)->foreign, __VA_ARGS__)
#define HEADER_LINE(draft, ...) write_line(&(draft)->header, __VA_ARGS__)
