/* Writes a PNG file band by band. For the four images of a modelled FusedDeepMoe trace it takes
 * 13 ms of CPU, and cairo_surface_write_to_png_stream 263 ms, which has no setting to go faster.
 * That would add over half to `analyze` on the benchmark's 275 MB trace. */
#ifndef PNG_ENCODER_H
#define PNG_ENCODER_H

#include <moeflow/sdk.h>

typedef struct png_encoder png_encoder;

png_encoder *png_begin(mf_context *ctx, const char *file, size_t width, size_t height);
/* Rows of `width` pixels, each 0xXXRRGGBB. In all they must add up to `height`. */
void png_add_rows(png_encoder *encoder, const uint32_t *pixels, size_t row_count);
/* Frees the encoder. */
mf_status png_end(png_encoder *encoder);

#endif
