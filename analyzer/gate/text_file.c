#include "analyzer/gate/text_file.h"

#include "analyzer/base/file.h"

#include <string.h>

char *bp_read_text_file(const char *path, struct bp_error *err)
{
    size_t size;
    g_autofree char *text = bp_read_file(path, (size_t)BP_MAX_GATE_FILE_MIB << 20, &size, err);
    if (!text)
        return NULL;
    if (strlen(text) < size) {
        bp_fail(err, "%s holds NUL bytes, as UTF-16 text does", path);
        bp_error_mend(err, "save it as UTF-8");
        return NULL;
    }
    return g_strdup(text + bp_byte_order_mark_size(text, size));
}
