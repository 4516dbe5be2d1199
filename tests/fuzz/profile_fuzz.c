/* Reads the input as a JSON profile, and reports on it. */
#include "tests/fuzz/exercise.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise_profile(data, size);
    return 0;
}
