/* Tries every byte at every place of a vector, with each kernel. It needs only the C library, so
 * that it also runs under an emulator. */
#include "sdk/src/trace/json_kernels.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define RUN_BYTES 100
#define PADDING_BYTES 32

static bool is_space(int byte)
{
    return byte != 0 && strchr(" \t\r\n", byte) != NULL;
}

static bool is_plain_text(int byte)
{
    return byte >= 0x20 && byte <= 0x7f && byte != '"' && byte != '\\';
}

static int count_wrong(const char *(*skip)(const char *), bool (*is_skipped)(int), const char *fill)
{
    int wrong_count = 0;
    char text[RUN_BYTES + PADDING_BYTES] = {0};
    for (size_t place = 0; place < RUN_BYTES; place++) {
        for (int byte = 0; byte <= 0xff; byte++) {
            for (size_t i = 0; i < RUN_BYTES; i++)
                text[i] = fill[i % strlen(fill)];
            text[place] = (char)byte;
            const char *expected = text + (is_skipped(byte) ? RUN_BYTES : place);
            for (size_t start = 0; start <= place; start += 7)
                wrong_count += skip(text + start) != expected;
        }
    }
    return wrong_count;
}

int main(void)
{
    int total = 0;
    const mf_json_kernels *kernels = NULL;
    for (size_t i = 0; (kernels = mf_json_kernels_at(i)) != NULL; i++) {
        const int wrong_count = count_wrong(kernels->skip_plain_text, is_plain_text, "a !#[]\x7f") +
                                count_wrong(kernels->skip_space, is_space, " \n \t\r");
        printf("%s: %d wrong\n", kernels->name, wrong_count);
        total += wrong_count;
    }
    return total != 0;
}
