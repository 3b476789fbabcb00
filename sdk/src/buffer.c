#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/text.h>
#include <string.h>

/* Small enough to stay in the cache between being filled and being written. */
#define FILE_BUFFER_BYTES ((size_t)128 * 1024)

mf_buffer mf_buffer_create(mf_context *ctx)
{
    return (mf_buffer){.ctx = ctx};
}

mf_buffer mf_buffer_open(mf_context *ctx, const char *name, uint32_t flags)
{
    return mf_buffer_open_spec(ctx, &(mf_file_spec){.name = name, .flags = flags});
}

mf_buffer mf_buffer_open_spec(mf_context *ctx, const mf_file_spec *spec)
{
    return (mf_buffer){.ctx = ctx,
                       .file = ctx->host->file_open(ctx, spec),
                       .data = mf_alloc(ctx, FILE_BUFFER_BYTES, 1),
                       .capacity_bytes = FILE_BUFFER_BYTES};
}

static mf_status drain(mf_buffer *buffer)
{
    if (!buffer->file)
        return MF_OK;
    const size_t size_bytes = buffer->size_bytes;
    buffer->size_bytes = 0;
    return buffer->ctx->host->file_write(buffer->ctx, buffer->file, buffer->data, size_bytes);
}

mf_status mf_buffer_close(mf_buffer *buffer)
{
    const mf_status status = drain(buffer);
    mf_free(buffer->ctx, buffer->data);
    *buffer = mf_buffer_create(buffer->ctx);
    return status;
}

char *mf_buffer_reserve(mf_buffer *buffer, size_t size_bytes)
{
    if (buffer->capacity_bytes - buffer->size_bytes <= size_bytes)
        drain(buffer); /* the host remembers a failure */
    if (buffer->capacity_bytes - buffer->size_bytes <= size_bytes) {
        buffer->capacity_bytes = 2 * buffer->size_bytes + size_bytes + 64;
        buffer->data = mf_realloc(buffer->ctx, buffer->data, buffer->capacity_bytes, 1);
    }
    return buffer->data + buffer->size_bytes;
}

const char *mf_buffer_text(mf_buffer *buffer)
{
    *mf_buffer_reserve(buffer, 0) = '\0';
    return buffer->data;
}

void mf_put_bytes(mf_buffer *buffer, const void *data, size_t size_bytes)
{
    if (size_bytes == 0)
        return;
    if (buffer->file && size_bytes >= FILE_BUFFER_BYTES) {
        drain(buffer); /* the host remembers a failure */
        buffer->ctx->host->file_write(buffer->ctx, buffer->file, data, size_bytes);
        return;
    }
    memcpy(mf_buffer_reserve(buffer, size_bytes), data, size_bytes);
    buffer->size_bytes += size_bytes;
}

void mf_put(mf_buffer *buffer, const char *text)
{
    mf_put_bytes(buffer, text, strlen(text));
}

void mf_put_char(mf_buffer *buffer, char byte)
{
    *mf_buffer_reserve(buffer, 1) = byte;
    buffer->size_bytes++;
}

void mf_putf(mf_buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = mf_vformat(buffer->ctx, format, args);
    va_end(args);
    mf_put(buffer, text);
    mf_free(buffer->ctx, text);
}

void mf_put_int(mf_buffer *buffer, int64_t value)
{
    mf_put_decimal(buffer, value, 0);
}

void mf_put_decimal(mf_buffer *buffer, int64_t value, unsigned decimals)
{
    char *start = mf_buffer_reserve(buffer, MF_NUMBER_BYTES);
    buffer->size_bytes += (size_t)(mf_write_decimal(start, value, decimals) - start);
}

void mf_put_real(mf_buffer *buffer, double value)
{
    char *start = mf_buffer_reserve(buffer, MF_NUMBER_BYTES);
    buffer->size_bytes += (size_t)(mf_write_real(start, value) - start);
}

void mf_put_list_item(mf_buffer *buffer, const char *item)
{
    if (buffer->size_bytes > 0)
        mf_put(buffer, ", ");
    mf_put(buffer, item);
}
