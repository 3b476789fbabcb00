/* Small steps over a piece of text. They are inline, since each runs several times a line. */
#ifndef FTRACE_PIECE_H
#define FTRACE_PIECE_H

#include "line.h"

#include <string.h>

/* So many digits fit an int64. */
#define MAX_DIGITS 18

static inline size_t size_of(piece text)
{
    return (size_t)(text.end - text.start);
}

static inline piece piece_of(const char *text)
{
    return (piece){text, text + strlen(text)};
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static inline bool piece_is(piece text, const char *literal)
{
    return size_of(text) == strlen(literal) && memcmp(text.start, literal, strlen(literal)) == 0;
}

/* The `take` functions consume the start of `text`, and the `take_last` ones its end. One that
 * returns false leaves `text` as it was. */
static inline void take_blanks(piece *text)
{
    while (text->start < text->end && is_blank(*text->start))
        text->start++;
}

static inline void take_last_blanks(piece *text)
{
    while (text->end > text->start && is_blank(text->end[-1]))
        text->end--;
}

static inline bool take(piece *text, const char *literal)
{
    if (size_of(*text) < strlen(literal) || memcmp(text->start, literal, strlen(literal)) != 0)
        return false;
    text->start += strlen(literal);
    return true;
}

static inline bool take_last(piece *text, const char *literal)
{
    const size_t length = strlen(literal);
    if (size_of(*text) < length || memcmp(text->end - length, literal, length) != 0)
        return false;
    text->end -= length;
    return true;
}

static inline piece take_word(piece *text)
{
    piece word = {text->start, text->start};
    while (word.end < text->end && !is_blank(*word.end))
        word.end++;
    text->start = word.end;
    return word;
}

static inline piece take_last_word(piece *text)
{
    piece word = {text->end, text->end};
    while (word.start > text->start && !is_blank(word.start[-1]))
        word.start--;
    text->end = word.start;
    return word;
}

static inline bool take_digits(piece *text, int64_t *value)
{
    const char *at = text->start;
    uint64_t sum = 0;
    for (; at < text->end && is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    if (at == text->start || at - text->start > MAX_DIGITS)
        return false;
    *value = (int64_t)sum;
    text->start = at;
    return true;
}

static inline bool take_last_digits(piece *text, int64_t *value)
{
    const char *at = text->end;
    uint64_t sum = 0;
    for (uint64_t weight = 1; at > text->start && is_digit(at[-1]); weight *= 10)
        sum += weight * (uint64_t)(*--at - '0');
    if (at == text->end || text->end - at > MAX_DIGITS)
        return false;
    *value = (int64_t)sum;
    text->end = at;
    return true;
}

/* Consumes up to and with the next `key`, and gives what stood before it. The search goes by the
 * key's last byte, which is rare in names. */
static inline bool take_through(piece *text, const char *key, piece *before)
{
    const char last = key[strlen(key) - 1];
    for (const char *at = text->start; (at = memchr(at, last, (size_t)(text->end - at))) != NULL;) {
        *before = (piece){text->start, ++at};
        if (take_last(before, key)) {
            text->start = at;
            return true;
        }
    }
    return false;
}

#endif
