#include <moeflow/sdk/general/text.h>
#include <moeflow/sdk/timeline/kernel_names.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)::"
#define ACLNN "aclnn"
/* ncu leaves out the namespace. */
#define WRAPPERS                                                                                   \
    "cutlass::device_kernel,cutlass::Kernel,cutlass::Kernel2,flash::enable_sm90_or_later,"         \
    "flash::enable_sm80_to_sm89,ck_tile::kentry,cutlass_cudnn_infer::Kernel,"                      \
    "cutlass_cudnn_train::Kernel,device_kernel,Kernel2"

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* Past the template arguments at `at`. Within parentheses, < and > are operators. */
static const char *skip_arguments(const char *at)
{
    int angles = 0, parentheses = 0;
    do {
        parentheses += (*at == '(') - (*at == ')');
        if (parentheses == 0)
            angles += (*at == '<') - (*at == '>');
        at++;
    } while (*at && angles > 0);
    return at;
}

/* Puts the last qualified name before the parameters, and returns its template arguments. */
static const char *put_qualified_name(mf_buffer *out, const char *at)
{
    const char *arguments = NULL;
    out->size_bytes = 0;
    while (*at && !strchr(",>", *at)) {
        if (mf_starts_with(at, ANONYMOUS)) {
            at += strlen(ANONYMOUS);
        } else if (*at == '(' ||
                   (*at == ' ' && strchr("(>,", at[1]) && !mf_starts_with(at + 1, ANONYMOUS))) {
            break;
        } else if (*at == '<') {
            arguments = at + 1;
            at = skip_arguments(at);
        } else if (*at == ' ') {
            arguments = NULL;
            out->size_bytes = 0;
            at++;
        } else {
            mf_put_char(out, *at++);
        }
    }
    return arguments;
}

/* Puts the <length><identifier> pairs at `at`, and returns their end. */
static const char *put_mangled_names(mf_buffer *out, const char *at)
{
    while (is_digit(*at)) {
        size_t size_bytes = 0;
        for (; is_digit(*at) && size_bytes < UINT16_MAX; at++)
            size_bytes = size_bytes * 10 + (size_t)(*at - '0');
        size_bytes = strnlen(at, size_bytes);
        if (!mf_starts_with(at, "_GLOBAL__N")) {
            mf_put(out, out->size_bytes ? "::" : "");
            mf_put_bytes(out, at, size_bytes);
        }
        at += size_bytes;
    }
    return at;
}

static void put_demangled(mf_buffer *out, const char *name)
{
    const char *rest = put_mangled_names(out, name + 2 + (name[2] == 'N'));
    const char *wrapped = strstr(rest, "NS_");
    if (wrapped && mf_list_contains(WRAPPERS, mf_buffer_text(out)))
        put_mangled_names(out, wrapped + strlen("NS_"));
}

/* ncu writes an anonymous namespace as "<unnamed>::", and may cut off its "<". */
static const char *without_unnamed(mf_context *ctx, const char *name)
{
    static const char mark[] = "unnamed>::";
    if (!strstr(name, mark))
        return name;
    mf_buffer plain = mf_buffer_create(ctx);
    const char *rest = name;
    for (const char *at = NULL; (at = strstr(rest, mark)) != NULL; rest = at + strlen(mark))
        mf_put_bytes(&plain, rest,
                     (size_t)(at - rest) - (at > rest && at[-1] == '<' &&
                                            (at - 1 == name || strchr(" :<,(", at[-2]))));
    mf_put(&plain, rest);
    return mf_buffer_text(&plain);
}

/* Past the values that come before a wrapper's kernel: "2, " or, from Nsight Systems, "(int)2, ".
 */
static const char *skip_values(const char *arguments)
{
    for (;;) {
        const bool is_value = is_digit(*arguments) || mf_starts_with(arguments, "true") ||
                              mf_starts_with(arguments, "false") ||
                              (*arguments == '(' && !mf_starts_with(arguments, ANONYMOUS));
        if (!is_value)
            return arguments;
        const char *comma = arguments + strcspn(arguments, ",>");
        if (*comma != ',')
            return NULL;
        arguments = comma + 1 + strspn(comma + 1, " ");
    }
}

const char *mf_gpu_function_name(mf_context *ctx, const char *name)
{
    name = without_unnamed(ctx, name);
    /* Not C++: a plain symbol, or a name that someone wrote by hand. */
    if (!mf_starts_with(name, "_Z") && !mf_starts_with(name, "void ") && !strpbrk(name, "<(:"))
        return name;
    mf_buffer out = mf_buffer_create(ctx);
    if (mf_starts_with(name, "_Z")) {
        put_demangled(&out, name);
    } else {
        const char *arguments = put_qualified_name(&out, name);
        while (arguments && mf_list_contains(WRAPPERS, mf_buffer_text(&out))) {
            const char *wrapped = skip_values(arguments);
            arguments = wrapped ? put_qualified_name(&out, wrapped) : NULL;
        }
    }
    mf_buffer valid = mf_buffer_create(ctx);
    const bool is_cut = mf_put_valid_utf8(&valid, mf_buffer_text(&out), out.size_bytes) > 0;
    return out.size_bytes < 2 || is_cut ? name : mf_buffer_text(&valid);
}

/* <interface>[_<implementation>_<type>][_<number>] */
static const char *aclnn_type(mf_context *ctx, const char *name)
{
    const mf_texts parts = mf_split(ctx, name, '_');
    for (size_t i = parts.count; i-- > 0;) {
        if (parts.items[i][0] && !is_digit(parts.items[i][0]))
            return parts.items[i];
    }
    return name;
}

const char *mf_ascend_operator_type(mf_context *ctx, const char *name)
{
    if (mf_starts_with(name, "hcom_")) {
        const char *end = strchr(name + strlen("hcom_"), '_');
        return end ? mf_copy_text(ctx, name, (size_t)(end + 1 - name)) : name;
    }
    if (mf_starts_with(name, ACLNN) && name[strlen(ACLNN)])
        return aclnn_type(ctx, name + strlen(ACLNN));
    /* <scope>/<type>-op<number> in graph mode, else <type><number> */
    const char *slash = strrchr(name, '/');
    const char *start = slash ? slash + 1 : name;
    const char *end = strstr(start, "-op");
    if (!end) {
        for (end = start + strlen(start); end > start && (is_digit(end[-1]) || end[-1] == '_');)
            end--;
        end += end > start && end[-1] == 'V' && is_digit(*end);
    }
    return end > start ? mf_copy_text(ctx, start, (size_t)(end - start)) : name;
}
