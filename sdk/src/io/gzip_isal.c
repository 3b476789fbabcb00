#include "decoder.h"

#include <isa-l/igzip_lib.h>

static void *create(mf_context *ctx)
{
    struct inflate_state *state = MF_NEW(ctx, struct inflate_state, 1);
    isal_inflate_init(state);
    return state;
}

static decode_result decode(void *opaque, byte_range *in, byte_range *out)
{
    struct inflate_state *state = opaque;
    state->crc_flag = ISAL_GZIP;
    state->next_in = in->at;
    state->avail_in = (uint32_t)(in->end - in->at);
    state->next_out = out->at;
    state->avail_out = (uint32_t)(out->end - out->at);
    const int result = isal_inflate(state);
    in->at = state->next_in;
    out->at = state->next_out;
    if (result < 0)
        return DECODE_CORRUPT;
    if (state->block_state != ISAL_BLOCK_FINISH)
        return DECODE_MORE;
    isal_inflate_reset(state);
    return DECODE_MEMBER_END;
}

const decoder mf_gzip_decoder = {create, decode, mf_free};
