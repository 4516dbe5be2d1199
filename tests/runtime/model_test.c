/* Random graphs of copies and releases, checked at every step against plain reference counts. */
#include "runtime/core.h"
#include "tests/runtime/hand_made.h"
#include "tests/support/support.h"

enum { SEEDS = 40, STEPS = 400, MOST_NODES = 2 * STEPS };

/* A heap block, or a cell, as the model sees it. */
struct node {
    bool is_cell, in_scope;
    int references, held_by_test;
    struct node *children[MOST_CAPTURES];
    struct lifetime lifetime;
    struct made_cell stack_cell;
    const void *heap;
};

static struct node nodes[MOST_NODES];
static int node_count;
static GRand *dice;

static int roll(int sides)
{
    return g_rand_int_range(dice, 0, sides);
}

/* A cell that is in scope or a block that the test holds; often none. */
static struct node *pick_usable(void)
{
    struct node *node = node_count ? &nodes[node_count - 1 - roll(MIN(node_count, 24))] : NULL;
    return node && (node->in_scope || node->held_by_test) ? node : NULL;
}

static void model_retain(struct node *node)
{
    if (node->is_cell && node->references == 0)
        node->references = 1; /* it moves, and the scope gets a reference */
    node->references++;
}

static void model_release(struct node *node)
{
    if (node->references == 0 || --node->references > 0)
        return;
    for (int i = 0; i < MOST_CAPTURES; i++) {
        if (node->children[i])
            model_release(node->children[i]);
    }
}

static struct made_block make_literal(struct node *node)
{
    struct made_block literal = make_block(&node->lifetime);
    for (int i = 1; i < MOST_CAPTURES; i++) {
        struct node *child = node->children[i] = pick_usable();
        if (!child)
            continue;
        model_retain(child);
        literal.captures[i] = child->is_cell
                                  ? (struct capture){&child->stack_cell, BLOCK_FIELD_IS_BYREF}
                                  : (struct capture){child->heap, BLOCK_FIELD_IS_BLOCK};
    }
    node->references = 1;
    return literal;
}

static void copy_new_block(void)
{
    struct node *outer = &nodes[node_count], *inner = roll(2) ? outer + 1 : NULL;
    struct made_block literal = make_literal(outer), nested;
    if (inner) {
        nested = make_literal(inner);
        literal.captures[0] = (struct capture){&nested, BLOCK_FIELD_IS_BLOCK};
    }
    const struct made_block *heap = _Block_copy(&literal);
    outer->heap = heap;
    outer->held_by_test = 1;
    outer->children[0] = inner;
    if (inner)
        inner->heap = heap->captures[0].object;
    node_count += inner ? 2 : 1;
}

static void declare_cell(void)
{
    struct node *node = &nodes[node_count++];
    node->is_cell = node->in_scope = true;
    make_cell(&node->stack_cell, &node->lifetime, node - nodes);
}

static void retain(struct node *node)
{
    if (!node || node->is_cell)
        return;
    cr_assert(roll(2) ? _Block_copy(node->heap) == node->heap : _Block_tryRetain(node->heap));
    node->held_by_test++;
    model_retain(node);
}

static void let_go(struct node *node)
{
    if (!node)
        return;
    if (node->is_cell) {
        _Block_object_dispose(&node->stack_cell, BLOCK_FIELD_IS_BYREF);
        node->in_scope = false;
    } else {
        _Block_release(node->heap);
        node->held_by_test--;
    }
    model_release(node);
}

static bool agrees_with_model(const struct node *node)
{
    if (node->references == 0)
        return node->lifetime.disposals == node->lifetime.copies;
    if (node->lifetime.copies != 1 || node->lifetime.disposals != 0)
        return false;
    if (!node->is_cell)
        return blocks_reference_count(node->heap) == (size_t)node->references &&
               ((const struct made_block *)node->heap)->lifetime == &node->lifetime;
    const struct made_cell *heap = (struct made_cell *)node->stack_cell.header.forwarding;
    return blocks_cell_reference_count(heap) == (size_t)node->references &&
           heap->value == node - nodes;
}

static void check_all(int seed, int step)
{
    for (int i = 0; i < node_count; i++) {
        if (!agrees_with_model(&nodes[i]))
            cr_assert_fail("seed %d, step %d: node %d differs from the model", seed, step, i);
    }
}

static void take_random_step(void)
{
    int choice = roll(10);
    if (choice < 2)
        copy_new_block();
    else if (choice < 3)
        declare_cell();
    else if (choice < 4)
        retain(pick_usable());
    else
        let_go(pick_usable());
}

Test(model, random_graphs_agree_with_plain_counts)
{
    dice = scratch_own(g_rand_new(), (GDestroyNotify)g_rand_free);
    for (int seed = 1; seed <= SEEDS; seed++) {
        g_rand_set_seed(dice, seed);
        memset(nodes, 0, sizeof nodes);
        node_count = 0;
        for (int step = 0; step < STEPS; step++) {
            take_random_step();
            check_all(seed, step);
        }
        for (struct node *node = nodes; node < nodes + node_count; node++) {
            while (node->in_scope || node->held_by_test)
                let_go(node);
        }
        check_all(seed, STEPS);
    }
}
