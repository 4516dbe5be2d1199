// A dead stack block lies intact inside a later function's unused buffer, above the stack pointer, when that function calls it.
// expect: stack-escape
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static int (^indent_of)(int);

static NOINLINE void set_indenter(int (^indenter)(int)) {
    indent_of = indenter;
    printf("one level is %d columns\n", indenter(1));
}

static NOINLINE void apply_setting(const char *value) {
    int width = atoi(value);
    set_indenter(^(int level) { return level * width; }); // here
}

static NOINLINE void read_settings(int width) {
    char line[8192];
    snprintf(line, sizeof line, "%d", width);
    apply_setting(line);
}

static NOINLINE void render(int level) {
    char page[65536];
    int columns = indent_of(level); // here
    snprintf(page, sizeof page, "%*stext", columns, "");
    puts(page);
}

int main(int argc, char **argv) {
    read_settings(argc + 3);
    render(2);
    return 0;
}
