#include "decoder.h"

#include <zstd.h>

/* What `zstd --long=31` writes. Only a file that uses such a window pays for it. */
#define MAX_WINDOW_BITS 31

static void *create(mf_context *ctx)
{
    ZSTD_DCtx *state = ZSTD_createDCtx();
    if (!state)
        mf_panic(ctx, "out of memory");
    ZSTD_DCtx_setParameter(state, ZSTD_d_windowLogMax, MAX_WINDOW_BITS);
    return state;
}

static decode_result decode(void *state, byte_range *in, byte_range *out)
{
    ZSTD_inBuffer input = {in->at, (size_t)(in->end - in->at), 0};
    ZSTD_outBuffer output = {out->at, (size_t)(out->end - out->at), 0};
    const size_t result = ZSTD_decompressStream(state, &output, &input);
    in->at += input.pos;
    out->at += output.pos;
    if (ZSTD_isError(result))
        return DECODE_CORRUPT;
    return result == 0 ? DECODE_MEMBER_END : DECODE_MORE;
}

static void destroy(mf_context *ctx, void *state)
{
    (void)ctx;
    ZSTD_freeDCtx(state);
}

const decoder mf_zstd_decoder = {create, decode, destroy};
