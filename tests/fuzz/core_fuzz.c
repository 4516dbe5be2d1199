/* Reads the input as a core file, scans it, and reports on it. */
#include "analyzer/image/leak_scan.h"
#include "tests/fuzz/exercise.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("core", 0);
    g_assert(write(file, data, size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    struct bp_error err = {0};
    g_autoptr(GBytes) state = bp_scan_core(path, &err);
    g_assert(state || err.cause[0]);
    if (state)
        exercise_profile(g_bytes_get_data(state, NULL), g_bytes_get_size(state));
    close(file);
    return 0;
}
