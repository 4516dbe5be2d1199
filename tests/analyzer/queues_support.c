#include "tests/analyzer/queues_support.h"

const char *queues_position(const char *marker)
{
    return scratch_printf("queues.c:%d", marked_line(QUEUES_SOURCE, marker));
}

json_t *item_at(const json_t *report, const char *list, const char *marker)
{
    const json_t *items = json_at(report, list);
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *item = json_array_get(items, i);
        json_t *line = json_object_get(json_at(item, "location"), "line");
        if (json_integer_value(line) == marked_line(QUEUES_SOURCE, marker))
            return item;
    }
    cr_assert_fail("none of the %s is at @%s", list, marker);
    return NULL;
}
