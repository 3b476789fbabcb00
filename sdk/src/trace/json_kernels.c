#include "json_kernels.h"

#include <stdint.h>

static const char *portable_skip_plain_text(const char *at)
{
    while ((unsigned char)*at >= 0x20 && (unsigned char)*at < 0x80 && *at != '"' && *at != '\\')
        at++;
    return at;
}

static const char *portable_skip_space(const char *at)
{
    while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
        at++;
    return at;
}

#if defined(__x86_64__)
#include <immintrin.h>

/* As signed bytes, both control bytes and those of multi-byte characters are below the space. */
static const char *sse2_skip_plain_text(const char *at)
{
    for (;; at += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        const __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                           _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        const unsigned stops = (unsigned)_mm_movemask_epi8(
            _mm_or_si128(marks, _mm_cmpgt_epi8(_mm_set1_epi8(' '), bytes)));
        if (stops != 0)
            return at + __builtin_ctz(stops);
    }
}

static const char *sse2_skip_space(const char *at)
{
    for (;; at += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        const __m128i blanks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(' ')),
                                            _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\t')));
        const __m128i breaks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')),
                                            _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\r')));
        const unsigned stops = (unsigned)_mm_movemask_epi8(_mm_or_si128(blanks, breaks)) ^ 0xffffU;
        if (stops != 0)
            return at + __builtin_ctz(stops);
    }
}

__attribute__((target("avx2"))) static const char *avx2_skip_plain_text(const char *at)
{
    for (;; at += sizeof(__m256i)) {
        const __m256i bytes = _mm256_loadu_si256((const __m256i *)at);
        const __m256i marks = _mm256_or_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('"')),
                                              _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\')));
        const unsigned stops = (unsigned)_mm256_movemask_epi8(
            _mm256_or_si256(marks, _mm256_cmpgt_epi8(_mm256_set1_epi8(' '), bytes)));
        if (stops != 0)
            return at + __builtin_ctz(stops);
    }
}

#elif defined(__AARCH64EL__)
#include <arm_neon.h>

/* Four bits for each byte of a comparison's result, the first byte lowest. */
static uint64_t neon_nibbles(uint8x16_t matches)
{
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(matches), 4)), 0);
}

static const char *neon_skip_plain_text(const char *at)
{
    for (;; at += sizeof(uint8x16_t)) {
        const uint8x16_t bytes = vld1q_u8((const uint8_t *)at);
        const uint8x16_t marks =
            vorrq_u8(vceqq_u8(bytes, vdupq_n_u8('"')), vceqq_u8(bytes, vdupq_n_u8('\\')));
        const uint64_t stops =
            neon_nibbles(vorrq_u8(marks, vcltq_s8(vreinterpretq_s8_u8(bytes), vdupq_n_s8(' '))));
        if (stops != 0)
            return at + __builtin_ctzll(stops) / 4;
    }
}

static const char *neon_skip_space(const char *at)
{
    for (;; at += sizeof(uint8x16_t)) {
        const uint8x16_t bytes = vld1q_u8((const uint8_t *)at);
        const uint8x16_t blanks =
            vorrq_u8(vceqq_u8(bytes, vdupq_n_u8(' ')), vceqq_u8(bytes, vdupq_n_u8('\t')));
        const uint8x16_t breaks =
            vorrq_u8(vceqq_u8(bytes, vdupq_n_u8('\n')), vceqq_u8(bytes, vdupq_n_u8('\r')));
        const uint64_t stops = ~neon_nibbles(vorrq_u8(blanks, breaks));
        if (stops != 0)
            return at + __builtin_ctzll(stops) / 4;
    }
}
#endif

const mf_json_kernels *mf_json_kernels_at(size_t index)
{
    static const mf_json_kernels all[] = {
#if defined(__x86_64__)
        /* Runs of white space are too short for wider vectors. */
        {"avx2", avx2_skip_plain_text, sse2_skip_space},
        {"sse2", sse2_skip_plain_text, sse2_skip_space},
#elif defined(__AARCH64EL__)
        {"neon", neon_skip_plain_text, neon_skip_space},
#endif
        {"portable", portable_skip_plain_text, portable_skip_space},
    };
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2"))
        index++;
#endif
    return index < sizeof all / sizeof all[0] ? &all[index] : NULL;
}
