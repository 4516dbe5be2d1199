/* Reads the input as the state file of a killed process, and reports on it. */
#include "preload/format/state_reader.h"
#include "tests/fuzz/exercise.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (bp_is_state(data, size))
        exercise_profile(data, size);
    return 0;
}
