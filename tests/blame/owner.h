/* tests/blame/owner.h: writes one owner's part of a program, and notes the lines of its mistake. */
#pragma once
#include "tests/blame/generator.h"
#include "tests/blame/naming.h"

#include <stdbool.h>

struct source_file {
    const char *name;
    GString *text;
    int lines;
};

/* What the owners of one program have in common. */
struct writing {
    struct naming naming;
    struct generated *result;
    const char *retain, *release, *clear; /* the positions of the calls in the shared helpers */
};

struct owner {
    struct writing *writing;
    const struct idiom *idiom;
    struct names names;
    bool keeps_frames;                 /* its functions are not inlined */
    const struct idiom_line *mistaken; /* NULL for a correct owner */
    bool only_sometimes;               /* for a release that is left out */
};

/* Adds a line, and returns its position: "main.c:12". */
const char *put_line(struct source_file *file, int indent, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void put_shared_helpers(struct writing *writing, struct source_file *file);

/* Returns false if the idiom has no room for such a mistake. */
bool owner_make_mistake(struct owner *owner, enum mistake mistake);

/* `block` is the expression that $block stands for. */
void owner_put_section(struct owner *owner, enum section section, const char *block,
                       struct source_file *file, int indent);
const char *owner_peek(struct owner *owner);
