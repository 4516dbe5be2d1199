#include "analyzer/gate/text_file.h"

#include "analyzer/base/file.h"

#include <string.h>

char *bp_read_text_file(const char *path, struct bp_error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t size;
    g_autofree char *text = bp_read_file(path, (size_t)BP_MAX_GATE_FILE_MIB << 20, &size, err);
    if (!text)
        return NULL;
    if (strlen(text) < size) {
        bp_fail(err, "%s holds NUL bytes, as UTF-16 text does", path);
        bp_error_mend(err, "save it as UTF-8");
        return NULL;
    }
    return g_strdup(text + (g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0));
}
