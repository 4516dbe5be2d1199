/* Seeded properties of the parts that take foreign input. */
#include "analyzer/base/text.h"
#include "analyzer/profile/load.h"
#include "analyzer/profile/save.h"
#include "analyzer/symbols/range_index.h"
#include "tests/analyzer/tour.h"
#include "tests/fuzz/exercise.h"

enum { SEED = 1 };

static GRand *seeded(void)
{
    return scratch_own(g_rand_new_with_seed(SEED), (GDestroyNotify)g_rand_free);
}

static size_t below(GRand *random, size_t limit)
{
    return (size_t)g_rand_int_range(random, 0, (gint32)limit);
}

static json_t *odd_value(GRand *random)
{
    static const char *const values[] = {"-1",
                                         "0",
                                         "1",
                                         "2",
                                         "3",
                                         "5",
                                         "9",
                                         "40",
                                         "-2",
                                         "1e15",
                                         "9223372036854775807",
                                         "null",
                                         "true",
                                         "[]",
                                         "{}",
                                         "\"\"",
                                         "\"cycle\"",
                                         "\"\\u001b\""};
    return json_loads(values[below(random, G_N_ELEMENTS(values))], JSON_DECODE_ANY, NULL);
}

/* Replaces or removes one value, most often a deep one. */
static void mutate(json_t *parent, GRand *random)
{
    size_t size = json_is_array(parent) ? json_array_size(parent) : json_object_size(parent);
    size_t index = below(random, size);
    void *member = json_object_iter(parent);
    for (size_t i = 0; member && i < index; i++)
        member = json_object_iter_next(parent, member);
    json_t *child = member ? json_object_iter_value(member) : json_array_get(parent, index);
    bool removes = below(random, 8) == 0;
    if ((json_array_size(child) || json_object_size(child)) && below(random, 16))
        mutate(child, random);
    else if (member && removes)
        json_object_del(parent, json_object_iter_key(member));
    else if (member)
        json_object_iter_set_new(parent, member, odd_value(random));
    else if (removes)
        json_array_remove(parent, index);
    else
        json_array_set_new(parent, index, odd_value(random));
}

Test(properties, a_mutated_profile_is_refused_or_reads_the_same_once_saved)
{
    enum { ROUNDS = 1500 };
    GRand *random = seeded();
    const char *fixture = scratch_read(TOUR_FIXTURE);
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        json_t *profile = json_loads(fixture, 0, NULL);
        json_t *process = json_array_get(json_object_get(profile, "processes"), 0);
        mutate(round % 3 == 0   ? profile
               : round % 3 == 1 ? process
                                : json_object_get(process, "leaks"),
               random);
        g_autofree char *text = json_dumps(profile, JSON_COMPACT);
        json_decref(profile);
        accepted += exercise_profile(text, strlen(text));
    }
    cr_expect(accepted > ROUNDS / 10 && accepted < ROUNDS * 9 / 10, "%d were accepted", accepted);
}

Test(properties, a_damaged_state_file_is_refused_or_reads_the_same_once_saved)
{
    enum { ROUNDS = 1000 };
    g_autofree char *state = NULL;
    size_t size;
    cr_assert(g_file_get_contents(STATE_FIXTURE, &state, &size, NULL));
    cr_assert(exercise_profile(state, size));
    GRand *random = seeded();
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
        size_t at = below(random, size);
        while (!state[at]) /* much of the file is unused */
            at = below(random, size);
        char original = state[at];
        state[at] = (char)below(random, 256);
        refused += !exercise_profile(state, size);
        state[at] = original;
    }
    cr_expect_gt(refused, 0);
}

Test(properties, printable_text_is_valid_harmless_and_stable)
{
    GRand *random = seeded();
    for (int round = 0; round < 20000; round++) {
        char bytes[8];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)below(random, 256);
        g_autofree char *once = bp_printable(bytes, sizeof bytes);
        g_autofree char *twice = bp_printable(once, strlen(once));
        bool harmless = g_utf8_validate(once, -1, NULL);
        for (const char *next = once; harmless && *next; next = g_utf8_next_char(next))
            harmless = !g_unichar_iscntrl(g_utf8_get_char(next));
        if (!harmless || strcmp(once, twice) != 0)
            cr_assert_fail("round %d gave %s", round, twice);
    }
}

/* Bytes at the edges of what UTF-8 and JSON allow. */
Test(properties, any_path_is_saved_as_valid_json_and_read_back_exactly)
{
    static const char edges[] = "\x01\x1f\"\\a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xdf\xe0\xed\xef"
                                "\xf0\xf4\xf5";
    GRand *random = seeded();
    g_autoptr(bp_profile) profile = bp_profile_new(), again = bp_profile_new();
    for (int round = 0; round < 100000; round++) {
        char path[5] = "";
        for (size_t i = 0, size = 1 + below(random, 4); i < size; i++)
            path[i] = edges[below(random, sizeof edges - 1)];
        bp_profile_add_module(profile, path, "", 0, 0);
    }
    const char *file = scratch_path("paths.json");
    struct bp_error err = {0};
    cr_assert(bp_profile_save(profile, file, &err) &&
                  bp_profile_load(again, (char **)&file, 1, &err),
              "%s", err.cause);
    cr_assert_eq(again->module_count, profile->module_count);
    json_t *modules = json_at(parse_json(scratch_read(file)), "modules");
    for (size_t i = 0; i < profile->module_count; i++) {
        const char *path = profile->modules[i].disk_paths->pdata[0];
        bool has_hex = json_object_get(json_array_get(modules, i), "path_hex");
        if (strcmp(again->modules[i].disk_paths->pdata[0], path) != 0 ||
            has_hex == g_utf8_validate(path, -1, NULL))
            cr_assert_fail("%s changed", profile->modules[i].path);
    }
}

/* Paints each range over `innermost`, then fills it with smaller ones. */
static void add_nested(struct bp_range_index *index, int32_t *innermost, size_t start, size_t end,
                       GRand *random)
{
    while ((start += below(random, 4)) + 1 < end) {
        size_t stop = start + 1 + below(random, end - start - 1);
        for (size_t address = start; address < stop; address++)
            innermost[address] = (int32_t)index->count;
        bp_range_index_add(index, start, stop, index->count);
        add_nested(index, innermost, start, stop, random);
        start = stop;
    }
}

Test(properties, the_range_index_finds_the_innermost_range)
{
    GRand *random = seeded();
    for (int round = 0; round < 200; round++) {
        int32_t expected[300], found[G_N_ELEMENTS(expected)];
        memset(expected, -1, sizeof expected);
        struct bp_range_index index = {0};
        add_nested(&index, expected, 0, G_N_ELEMENTS(expected), random);
        bp_range_index_seal(&index);
        for (size_t address = 0; address < G_N_ELEMENTS(found); address++)
            found[address] = bp_range_index_find(&index, address);
        g_free(index.ranges);
        cr_assert_arr_eq(found, expected, sizeof found, "round %d", round);
    }
}
