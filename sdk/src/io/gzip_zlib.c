#include "decoder.h"

#include <zlib.h>

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

static void *create(mf_context *ctx)
{
    z_stream *state = MF_NEW(ctx, z_stream, 1);
    if (inflateInit2(state, GZIP_WINDOW_BITS) != Z_OK)
        mf_panic(ctx, "out of memory");
    return state;
}

static decode_result decode(void *opaque, byte_range *in, byte_range *out)
{
    z_stream *state = opaque;
    state->next_in = in->at;
    state->avail_in = (uInt)(in->end - in->at);
    state->next_out = out->at;
    state->avail_out = (uInt)(out->end - out->at);
    const int result = inflate(state, Z_NO_FLUSH);
    in->at = state->next_in;
    out->at = state->next_out;
    if (result == Z_OK || result == Z_BUF_ERROR)
        return DECODE_MORE;
    return result == Z_STREAM_END && inflateReset(state) == Z_OK ? DECODE_MEMBER_END
                                                                 : DECODE_CORRUPT;
}

static void destroy(mf_context *ctx, void *state)
{
    inflateEnd(state);
    mf_free(ctx, state);
}

const decoder mf_gzip_decoder = {create, decode, destroy};
