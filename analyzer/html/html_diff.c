#include "analyzer/html/graph.h"
#include "analyzer/html/html.h"
#include "analyzer/html/page.h"

void bp_write_html_diff(FILE *out, const struct bp_diff *diff,
                        const struct bp_view_options *options)
{
    json_auto_t *data =
        bp_diff_json(diff, bp_rows_shown(options, BP_DIFF_DATA_ROWS, diff->spot_count));
    json_object_set_new(json_object_get(data, "old"), "graph", bp_graph_json(diff->old, false));
    json_object_set_new(json_object_get(data, "new"), "graph", bp_graph_json(diff->new, false));
    json_object_set_new(data, "grouping",
                        json_string(bp_grouping_names[diff->new->options.grouping]));
    json_t *spots = json_object_get(data, "hot_spots");
    for (size_t i = 0; i < json_array_size(spots); i++)
        json_object_set_new(json_array_get(spots, i), "rows",
                            json_pack("[ii]", diff->spots[i].old_row, diff->spots[i].new_row));
    bp_write_page(out, BP_PAGE_DIFF, data);
}
