#include "analyzer/export/gzip.h"

#include <glib.h>
#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8, CHUNK_BYTES = 64 << 10 };

void bp_write_gzip(FILE *out, const uint8_t *bytes, size_t size)
{
    z_stream stream = {.next_in = bytes};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");
    for (int result = Z_OK; result == Z_OK;) {
        uint8_t chunk[CHUNK_BYTES];
        size_t left = size - stream.total_in;
        stream.avail_in = (uInt)MIN(left, UINT_MAX);
        stream.next_out = chunk;
        stream.avail_out = sizeof chunk;
        result = deflate(&stream, left == stream.avail_in ? Z_FINISH : Z_NO_FLUSH);
        fwrite(chunk, 1, sizeof chunk - stream.avail_out, out);
    }
    deflateEnd(&stream);
}
