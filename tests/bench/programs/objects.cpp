/* Captures whose copy constructors and destructors run in the block's helpers. */
#include "tests/bench/programs/workload.h"

#include <memory>
#include <string>

WORKLOAD(objects)
{
    auto session = std::make_shared<long>(7);
    std::string path = "/a/path/too/long/to/fit/in/the/string/itself";
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += copy_and_run(^{
          return *session + i + long(path.size());
        });
    return sum;
}
