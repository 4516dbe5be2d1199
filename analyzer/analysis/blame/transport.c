#include "analyzer/analysis/blame/transport.h"

#include <glib.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>

enum { UNREACHED = INT_MIN, START = -1 };

/* The best way to bring a spare unit to a column: `row` moves one there from `previous`. */
struct route {
    int gain;
    int previous;
    size_t row;
};

static bool extend_from(const struct bp_transport *problem, size_t row, size_t from,
                        struct route *routes)
{
    bool improved = false;
    for (size_t to = 0; to < problem->columns; to++) {
        int gain = routes[from].gain - problem->gain[row][from] + problem->gain[row][to];
        if (gain > routes[to].gain) {
            routes[to] = (struct route){gain, (int)from, row};
            improved = true;
        }
    }
    return improved;
}

/* Bellman-Ford over the first `rows` rows. It ends, since a best flow has no gainful cycle. */
static void find_routes(const struct bp_transport *problem, size_t rows, struct route *routes)
{
    for (bool improved = true; improved;) {
        improved = false;
        for (size_t from = 0; from < problem->columns; from++) {
            for (size_t row = 0; row < rows && routes[from].gain != UNREACHED; row++)
                improved |= problem->flow[row][from] && extend_from(problem, row, from, routes);
        }
    }
}

static int64_t send_along(struct bp_transport *problem, const struct route *routes, int end,
                          int64_t units)
{
    for (int at = end; routes[at].previous != START; at = routes[at].previous)
        units = MIN(units, problem->flow[routes[at].row][routes[at].previous]);
    for (int at = end; at != START; at = routes[at].previous) {
        problem->flow[routes[at].row][at] += units;
        if (routes[at].previous != START)
            problem->flow[routes[at].row][routes[at].previous] -= units;
    }
    return units;
}

/* Returns how many of the units found a place. */
static int64_t place_some(struct bp_transport *problem, size_t row, int64_t units, int64_t *room)
{
    struct route routes[BP_TRANSPORT_MAX];
    for (size_t column = 0; column < problem->columns; column++)
        routes[column] = (struct route){problem->gain[row][column], START, row};
    find_routes(problem, row, routes);
    int end = START;
    for (size_t column = 0; column < problem->columns; column++) {
        if (room[column] && (end == START || routes[column].gain > routes[end].gain))
            end = (int)column;
    }
    g_assert(end != START);
    units = send_along(problem, routes, end, MIN(units, room[end]));
    room[end] -= units;
    return units;
}

void bp_transport_solve(struct bp_transport *problem)
{
    int64_t room[BP_TRANSPORT_MAX];
    memcpy(room, problem->demand, sizeof room);
    for (size_t row = 0; row < problem->rows; row++) {
        memset(problem->flow[row], 0, sizeof problem->flow[row]);
        for (int64_t units = problem->supply[row]; units > 0;)
            units -= place_some(problem, row, units, room);
    }
}

int bp_transport_regret(const struct bp_transport *problem, size_t from, size_t to)
{
    size_t last = problem->rows - 1;
    struct route routes[BP_TRANSPORT_MAX];
    for (size_t column = 0; column < BP_TRANSPORT_MAX; column++)
        routes[column] = (struct route){UNREACHED, START, last};
    routes[to].gain = problem->gain[last][to];
    find_routes(problem, last, routes);
    return routes[from].gain == UNREACHED ? INT_MAX : problem->gain[last][from] - routes[from].gain;
}
