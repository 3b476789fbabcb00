#include "tensors.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define TYPE_NAME_BYTES 40

static const struct {
    const char *names;
    data_type type;
} known_types[] = {
    {"bf16,bfloat16", {2, PEAK_BF16}},
    {"fp32,f32,float,float32", {4, PEAK_FP32}},
    {"fp16,f16,half,float16", {2, PEAK_FP16}},
    {"int64,uint64,long,long int,long long,long unsigned int,complex64", {8, PEAK_NONE}},
    {"int32,uint32,int,unsigned int", {4, PEAK_NONE}},
    {"int8,uint8,signed char,unsigned char", {1, PEAK_INT8}},
    {"bool", {1, PEAK_NONE}},
    {"fp64,f64,double,float64", {8, PEAK_FP64}},
    {"int16,uint16,short,short int", {2, PEAK_NONE}},
    {"tf32", {4, PEAK_TF32}},
    {"fp8,float8,hifloat8", {1, PEAK_FP8}},
    {"int4", {0.5, PEAK_INT4}},
    {"fp4,float4", {0.5, PEAK_FP4}},
    {"float4_x2", {1, PEAK_FP4, true}},
    {"vector_fp32", {4, PEAK_VECTOR_FP32}},
    {"vector_fp16", {2, PEAK_VECTOR_FP16}},
};

static const tensor absent = {.value = NAN, .type = {NAN, PEAK_NONE}};

const char *peak_name(peak_type peak)
{
    static const char *const names[PEAK_NONE + 1] = {"fp64", "fp32",        "tf32",       "fp16",
                                                     "bf16", "fp8",         "int8",       "int4",
                                                     "fp4",  "vector_fp32", "vector_fp16"};
    return names[peak];
}

data_type data_type_named(const char *name, size_t size_bytes)
{
    static const char *const prefixes[] = {"dt_", "c10::", "torch."};
    char folded[TYPE_NAME_BYTES] = {0};
    for (size_t i = 0; i < MF_MIN(size_bytes, sizeof folded - 1); i++)
        folded[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
    const char *bare = folded;
    for (size_t i = 0; i < MF_COUNT_OF(prefixes); i++)
        bare += mf_starts_with(bare, prefixes[i]) ? strlen(prefixes[i]) : 0;
    if (mf_starts_with(bare, "float8_"))
        bare = "fp8";
    else if (mf_starts_with(bare, "float4_"))
        bare = mf_ends_with(bare, "_x2") ? "float4_x2" : "fp4";
    for (size_t i = 0; *bare && i < MF_COUNT_OF(known_types); i++) {
        if (mf_list_contains(known_types[i].names, bare))
            return known_types[i].type;
    }
    return absent.type;
}

/* Reads "12, 2048" from `at` to `end`. */
static void add_tensor(tensor_list *list, const char *at, const char *end)
{
    if (list->count == MAX_SLOTS) {
        list->slots[MAX_SLOTS - 1].elements = NAN;
        return;
    }
    tensor *added = &list->slots[list->count++];
    *added = absent;
    for (at += strspn(at, " "); at < end; at += strspn(at, " ")) {
        const size_t size_bytes = strspn(at, "-" DIGITS);
        int64_t dim = 0;
        const bool is_number = mf_parse_int(at, size_bytes, &dim);
        if (!is_number || dim < 0 || added->rank == MAX_RANK) {
            /* -1 and -2 stand for sizes that are known only at run time. */
            list->is_impossible |= is_number ? dim < -2 : *at != '[';
            added->elements = NAN;
            added->rank = 0;
            return;
        }
        added->elements = added->rank == 0 ? (double)dim : added->elements * (double)dim;
        added->dims[added->rank++] = (double)dim;
        at += size_bytes + strspn(at + size_bytes, " ");
        at += *at == ',';
    }
}

static void parse_json_dims(tensor_list *list, const char *text)
{
    const char *start = text;
    int depth = 0;
    for (const char *at = text; *at; at++) {
        if (*at == '[' && ++depth == 2)
            start = at + 1;
        else if (*at == ']' && --depth == 1)
            add_tensor(list, start, at);
    }
}

/* The next slot of a text, and an empty one past its end. */
static mf_bytes take_slot(const char **text)
{
    const mf_bytes slot = {*text, strcspn(*text, ";")};
    *text += slot.size + (slot.data[slot.size] == ';');
    return slot;
}

static bool slot_starts_with(mf_bytes slot, const char *prefix)
{
    return strncasecmp(slot.data, prefix, strlen(prefix)) == 0;
}

static tensor_layout layout_named(mf_bytes name)
{
    if (slot_starts_with(name, "FORMAT_"))
        name.data += strlen("FORMAT_");
    if (slot_starts_with(name, "FRACTAL_NZ"))
        return LAYOUT_NZ;
    return slot_starts_with(name, "FRACTAL_") || slot_starts_with(name, "NC1") ? LAYOUT_OTHER
                                                                               : LAYOUT_PLAIN;
}

static double value_written(mf_bytes text)
{
    double value = NAN;
    if (slot_starts_with(text, "True") || slot_starts_with(text, "False"))
        return slot_starts_with(text, "True");
    mf_parse_real(text.data, text.size, &value);
    return value;
}

void tensors_parse(tensor_list *list, const char *dims, const char *types, const char *formats,
                   const char *values)
{
    list->count = 0;
    list->is_impossible = false;
    if (*dims == '[')
        parse_json_dims(list, dims);
    for (const char *at = dims; *dims != '[' && *at;) {
        const mf_bytes slot = take_slot(&at);
        add_tensor(list, slot.data, slot.data + slot.size);
    }
    for (size_t i = 0; i < list->count; i++) {
        tensor *slot = &list->slots[i];
        const mf_bytes type = take_slot(&types);
        if (slot->rank > 0)
            slot->type = data_type_named(type.data, type.size);
        slot->layout = layout_named(take_slot(&formats));
        slot->value = value_written(take_slot(&values));
    }
}

const tensor *tensor_at(const tensor_list *list, size_t slot)
{
    return slot < list->count ? &list->slots[slot] : &absent;
}

double tensor_dim(const tensor *of, int axis)
{
    const int place = axis < 0 ? of->rank + axis : axis;
    return place >= 0 && place < of->rank ? of->dims[place] : NAN;
}

double tensor_bytes(const tensor *of)
{
    return of->elements == 0 ? 0 : of->elements * of->type.size_bytes;
}

double tensors_bytes(const tensor_list *list)
{
    double total = 0;
    for (size_t i = 0; i < list->count; i++)
        total += tensor_bytes(&list->slots[i]);
    return total;
}
