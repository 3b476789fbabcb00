#include <moeflow/sdk/draft/encoding.h>
#include <string.h>

mf_byte_order_mark mf_find_mark(const void *data, size_t size_bytes)
{
    static const struct {
        const char *bytes;
        mf_byte_order_mark mark;
    } known[] = {
        {"\xef\xbb\xbf", {3, NULL}}, {"\xff\xfe", {2, "UTF-16LE"}}, {"\xfe\xff", {2, "UTF-16BE"}}};
    for (size_t i = 0; i < MF_COUNT_OF(known); i++) {
        if (size_bytes >= known[i].mark.size_bytes &&
            memcmp(data, known[i].bytes, known[i].mark.size_bytes) == 0)
            return known[i].mark;
    }
    return (mf_byte_order_mark){0};
}
