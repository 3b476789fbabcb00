#include <ctype.h>
#include <moeflow/sdk/draft/element_types.h>
#include <moeflow/sdk/general/text.h>
#include <string.h>

#define MAX_NAME_BYTES 32

int64_t mf_element_bytes(const char *type)
{
    /* By the power of two. */
    static const char *const types[] = {
        "byte,char,bool,signed char,unsigned char,int8,uint8,hif8,fp8e4m3,fp8e5m2,fp8e8m0",
        "half,bfloat16,short,short int,fp16,bfp16,bf16,int16,uint16",
        "float,int,unsigned int,fp32,int32,uint32",
        "double,long,long int,long unsigned int,fp64,int64,uint64,complexfloat",
        "int128,complexdouble"};
    char name[MAX_NAME_BYTES] = {0};
    type += mf_starts_with(type, "c10::") ? strlen("c10::") : 0;
    for (size_t i = 0; type[i] && i + 1 < sizeof name; i++)
        name[i] = (char)tolower((unsigned char)type[i]);
    for (size_t power = 0; power < MF_COUNT_OF(types); power++) {
        if (mf_list_contains(types[power], name))
            return INT64_C(1) << power;
    }
    return mf_starts_with(name, "float8");
}
