#include <moeflow/sdk/general/deflate.h>
#ifdef MOEFLOW_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif

#define OUTPUT_STEP_BYTES ((size_t)32 * 1024)
/* Both libraries count in 32 bits. */
#define INPUT_STEP_BYTES ((size_t)1 << 30)

struct mf_deflater {
    mf_context *ctx;
#ifdef MOEFLOW_HAVE_ISAL
    struct isal_zstream stream;
    uint8_t level_memory[ISAL_DEF_LVL1_DEFAULT];
#else
    z_stream stream;
#endif
};

#ifdef MOEFLOW_HAVE_ISAL
static bool start(mf_deflater *deflater, mf_deflate_format format)
{
    isal_deflate_init(&deflater->stream);
    deflater->stream.gzip_flag = format == MF_DEFLATE_GZIP ? IGZIP_GZIP : IGZIP_ZLIB;
    deflater->stream.level = 1;
    deflater->stream.level_buf = deflater->level_memory;
    deflater->stream.level_buf_size = sizeof deflater->level_memory;
    return true;
}

static void step(mf_deflater *deflater)
{
    if (isal_deflate(&deflater->stream) != COMP_OK)
        mf_panic(deflater->ctx, "cannot compress");
}

/* When its fast loop starts a stream, ISA-L 2.30 puts a hash of the stream's address into its
 * table, and about one run in 200 gives other bytes. A short start that is flushed alone avoids
 * that. */
static void flush_start(mf_deflater *deflater)
{
    enum { START_BYTES = 16 };
    const uint32_t start_bytes = MF_MIN(deflater->stream.avail_in, (uint32_t)START_BYTES);
    const uint32_t rest_bytes = deflater->stream.avail_in - start_bytes;
    deflater->stream.avail_in = start_bytes;
    deflater->stream.flush = SYNC_FLUSH;
    step(deflater);
    deflater->stream.flush = NO_FLUSH;
    deflater->stream.avail_in += rest_bytes;
}

/* True when the input is used up and, after the last of it, the stream is complete. */
static bool advance(mf_deflater *deflater, bool is_last)
{
    if (deflater->stream.internal_state.has_hist == IGZIP_NO_HIST && deflater->stream.avail_in > 0)
        flush_start(deflater);
    deflater->stream.end_of_stream = is_last;
    step(deflater);
    return is_last ? deflater->stream.internal_state.state == ZSTATE_END
                   : deflater->stream.avail_in == 0;
}
#else
static bool start(mf_deflater *deflater, mf_deflate_format format)
{
    enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    const bool is_gzip = format == MF_DEFLATE_GZIP;
    return deflateInit2(&deflater->stream, 1, Z_DEFLATED, is_gzip ? GZIP_WINDOW_BITS : MAX_WBITS,
                        MEMORY_LEVEL, is_gzip ? Z_DEFAULT_STRATEGY : Z_RLE) == Z_OK;
}

static bool advance(mf_deflater *deflater, bool is_last)
{
    if (deflate(&deflater->stream, is_last ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_END)
        return deflateEnd(&deflater->stream) == Z_OK;
    return !is_last && deflater->stream.avail_in == 0;
}
#endif

mf_deflater *mf_deflater_create(mf_context *ctx, mf_deflate_format format)
{
    mf_deflater *deflater = MF_NEW(ctx, mf_deflater, 1);
    deflater->ctx = ctx;
    if (!start(deflater, format))
        mf_panic(ctx, "out of memory");
    return deflater;
}

static void run(mf_deflater *deflater, bool is_last, mf_buffer *out)
{
    for (bool is_done = false; !is_done;) {
        deflater->stream.next_out = (uint8_t *)mf_buffer_reserve(out, OUTPUT_STEP_BYTES);
        deflater->stream.avail_out = OUTPUT_STEP_BYTES;
        is_done = advance(deflater, is_last);
        out->size_bytes += OUTPUT_STEP_BYTES - deflater->stream.avail_out;
    }
}

void mf_deflate(mf_deflater *deflater, const void *data, size_t size_bytes, mf_buffer *out)
{
    for (size_t done_bytes = 0; done_bytes < size_bytes; done_bytes += INPUT_STEP_BYTES) {
        deflater->stream.next_in = (uint8_t *)data + done_bytes;
        deflater->stream.avail_in = (uint32_t)MF_MIN(size_bytes - done_bytes, INPUT_STEP_BYTES);
        run(deflater, false, out);
    }
}

void mf_deflater_finish(mf_deflater *deflater, mf_buffer *out)
{
    run(deflater, true, out);
    mf_free(deflater->ctx, deflater);
}
