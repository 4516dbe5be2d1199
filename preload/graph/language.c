#include "preload/graph/language.h"
#include "preload/graph/dispatch.h"
#include "preload/graph/objc.h"
#include "preload/graph/swift.h"

const struct bp_language *const bp_languages[] = {&bp_dispatch_language, &bp_swift_language,
                                                  &bp_objc_language, NULL};

unsigned bp_language_number(const struct bp_language *language)
{
    unsigned number = 1;
    while (bp_languages[number - 1] && bp_languages[number - 1] != language)
        number++;
    return number;
}

struct known_type {
    unsigned language; /* as in a node */
    const void *type;
};

static const struct known_type *read_type(struct bp_graph *graph, uintptr_t first_word)
{
    static const struct known_type unknown;
    for (unsigned i = 0; bp_languages[i]; i++) {
        const void *type = bp_languages[i]->read_type(graph, first_word);
        struct known_type *known = type ? bp_arena_take(&graph->memory, sizeof *known) : NULL;
        graph->failed |= type && !known;
        if (known) {
            *known = (struct known_type){i + 1, type};
            return known;
        }
    }
    return &unknown;
}

/* Such a type starts with a small number, its kind. Most words that point into the heap do not. */
static bool may_be_made_type(struct bp_graph *graph, uintptr_t word)
{
    enum { KIND_LIMIT = 0x800 };
    const struct bp_region *region =
        graph->has_made_types ? bp_image_region(graph->image, word) : NULL;
    return region && bp_image_word(graph->image, word) < KIND_LIMIT &&
           bp_image_is_code(graph->image, bp_image_word(graph->image, word - 2 * sizeof word));
}

static const struct known_type *known_type(struct bp_graph *graph, uintptr_t word)
{
    if (word % sizeof word ||
        !(bp_image_module(graph->image, word) || may_be_made_type(graph, word)))
        return NULL;
    const struct known_type *known = bp_map_pointer(&graph->known, word);
    if (!known)
        graph->failed |=
            !bp_map_put(&graph->known, word, (uintptr_t)(known = read_type(graph, word)));
    return known;
}

const void *bp_type_at(struct bp_graph *graph, const struct bp_language *language, uintptr_t word)
{
    const struct known_type *known = known_type(graph, word);
    return known && known->language == bp_language_number(language) ? known->type : NULL;
}

const void *bp_type_of(struct bp_graph *graph, const struct bp_node *node)
{
    const struct known_type *known = known_type(graph, bp_node_word(graph, node, 0));
    return known ? known->type : NULL;
}

static void offer_chunks(struct bp_graph *graph)
{
    BP_EACH (struct bp_node, node, graph->nodes) {
        bp_node_prefetch(graph, (size_t)bp_node_index(graph, node) + BP_LOOK_AHEAD, 1);
        const struct known_type *known = node->kind == BP_NODE_CHUNK && !node->language
                                             ? known_type(graph, bp_node_word(graph, node, 0))
                                             : NULL;
        if (known && known->type && bp_languages[known->language - 1]->adopt &&
            bp_languages[known->language - 1]->adopt(graph, node, known->type))
            node->language = known->language;
    }
}

void bp_languages_adopt(struct bp_graph *graph)
{
    for (unsigned i = 0; bp_languages[i]; i++)
        if (bp_languages[i]->find_objects)
            bp_languages[i]->find_objects(graph);
    offer_chunks(graph);
    BP_EACH (const struct bp_node, node, graph->nodes) {
        const struct bp_language *language = bp_language_of(node);
        graph->has_closures |= language && language->closure_of;
        graph->has_made_types |= language && language->makes_types;
    }
    if (graph->has_made_types)
        offer_chunks(graph);
}
