#include "analyzer/analysis/swift_test.h"
#include "analyzer/profile/place.h"

#include <string.h>

bool bp_is_test_code(const struct bp_profile *profile, const struct bp_place *place)
{
    const struct bp_module *bundle = place ? bp_place_module(profile, place) : NULL;
    return bundle && g_str_has_suffix(bundle->name, ".xctest") && place->file &&
           strstr(place->file, "/Tests/");
}

/* XCTest calls its tests through generated code, which is in the user's module. An async test is
 * resumed by a worker, with no framework on its stack. */
const struct bp_place *bp_test_on(const struct bp_profile *profile, int32_t stack)
{
    const struct bp_place *test = NULL, *outermost = NULL;
    struct bp_walk walk = bp_walk_stack(profile, stack);
    for (const struct bp_place *place; (place = bp_walk_next(&walk));) {
        const struct bp_module *module = bp_place_module(profile, place);
        if (module &&
            (!strcmp(module->name, "libXCTest.so") || !strcmp(module->name, "libTesting.so")))
            return test;
        if (place->system || !place->function || strchr(place->name, '$') ||
            (place->file && strstr(place->file, ".derived/")))
            continue;
        outermost = place;
        test = strchr(place->name, ' ') ? test : place; /* not a closure */
    }
    return bp_is_test_code(profile, outermost) ? outermost : NULL;
}
