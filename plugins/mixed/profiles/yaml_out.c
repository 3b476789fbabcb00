#include "yaml_out.h"

#include <string.h>
#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"
#define MAX_LINE_BYTES 100

static uint32_t code_point(const char *at, size_t size_bytes)
{
    uint32_t code = (unsigned char)at[0] & (size_bytes == 1 ? 0xFFU : 0x7FU >> size_bytes);
    for (size_t i = 1; i < size_bytes; i++)
        code = code << 6 | ((unsigned char)at[i] & 0x3FU);
    return code;
}

size_t yaml_special_size(const char *at)
{
    const size_t size_bytes = mf_utf8_char_size(at, strnlen(at, 4));
    const uint32_t code = size_bytes > 0 ? code_point(at, size_bytes) : ' ';
    const bool is_special = code < ' ' || (code >= 0x7F && code <= 0x9F) || code == 0x2028 ||
                            code == 0x2029 || code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
    return is_special ? size_bytes : 0;
}

static bool has_special(const char *text, char allowed)
{
    for (const char *at = text; *at; at++) {
        if (*at != allowed && yaml_special_size(at) > 0)
            return true;
    }
    return false;
}

static bool is_plain(const char *text)
{
    static const char *const not_texts[] = {"null", "yes", "no", "on", "off"};
    for (size_t i = 0; i < MF_COUNT_OF(not_texts); i++) {
        if (strcasecmp(text, not_texts[i]) == 0)
            return false;
    }
    return strspn(text, LETTERS DIGITS) > 0 && text[strspn(text, LETTERS DIGITS ".-%")] == '\0';
}

void put_yaml_text(mf_buffer *out, const char *text)
{
    if (is_plain(text)) {
        mf_put(out, text);
        return;
    }
    const bool needs_escapes = has_special(text, '\0');
    mf_put_char(out, needs_escapes ? '"' : '\'');
    for (const char *at = text; *at;) {
        const size_t special_bytes = yaml_special_size(at);
        if (special_bytes > 0) {
            mf_putf(out, "\\u%04x", code_point(at, special_bytes));
            at += special_bytes;
            continue;
        }
        if (needs_escapes ? *at == '"' || *at == '\\' : *at == '\'')
            mf_put_char(out, needs_escapes ? '\\' : '\'');
        mf_put_char(out, *at++);
    }
    mf_put_char(out, needs_escapes ? '"' : '\'');
}

void put_yaml_flow(mf_buffer *out, const mf_node *node)
{
    if (node->kind == MF_NODE_NULL) {
        mf_put(out, "null");
    } else if (node->kind == MF_NODE_SCALAR) {
        put_yaml_text(out, node->text);
    } else {
        mf_put_char(out, node->kind == MF_NODE_MAP ? '{' : '[');
        for (size_t i = 0; i < node->count; i++) {
            mf_put(out, i > 0 ? ", " : "");
            if (node->kind == MF_NODE_MAP) {
                put_yaml_text(out, node->items[i].key);
                mf_put(out, ": ");
            }
            put_yaml_flow(out, &node->items[i]);
        }
        mf_put_char(out, node->kind == MF_NODE_MAP ? '}' : ']');
    }
}

static void put_indent(mf_buffer *out, int depth)
{
    mf_putf(out, "%*s", 2 * depth, "");
}

/* Lines that a `|` block gives back unchanged, such as a rule's query. */
static bool is_block_text(const char *text)
{
    return text && text[0] != ' ' && text[0] != '\n' && mf_ends_with(text, "\n") &&
           !mf_ends_with(text, "\n\n") && !has_special(text, '\n');
}

static void put_block_text(mf_buffer *out, const char *text, int depth)
{
    mf_put(out, " |\n");
    for (const char *line = text; *line;) {
        const size_t size_bytes = strcspn(line, "\n") + 1;
        put_indent(out, size_bytes > 1 ? depth : 0);
        mf_put_bytes(out, line, size_bytes);
        line += size_bytes;
    }
}

static void put_value(mf_buffer *out, const mf_node *node, int depth, bool is_list_item);

static void put_items(mf_buffer *out, const mf_node *node, int depth, bool continues_line)
{
    for (size_t i = 0; i < node->count; i++) {
        if (i == 0 && continues_line)
            mf_put_char(out, ' ');
        else
            put_indent(out, depth);
        if (node->kind == MF_NODE_MAP)
            put_yaml_text(out, node->items[i].key);
        mf_put_char(out, node->kind == MF_NODE_MAP ? ':' : '-');
        put_value(out, &node->items[i], depth + 1, node->kind == MF_NODE_LIST);
    }
}

/* What follows the colon or the dash. */
static void put_value(mf_buffer *out, const mf_node *node, int depth, bool is_list_item)
{
    mf_buffer flow = mf_buffer_create(out->ctx);
    put_yaml_flow(&flow, node);
    const bool is_short =
        flow.size_bytes + 2 * (size_t)depth + strlen(node->key ? node->key : "") <= MAX_LINE_BYTES;
    if (is_block_text(node->text)) {
        put_block_text(out, node->text, depth);
    } else if (node->count == 0 || (is_short && (depth > 1 || node->kind == MF_NODE_LIST))) {
        mf_putf(out, " %s\n", mf_buffer_text(&flow));
    } else {
        mf_put(out, is_list_item ? "" : "\n");
        put_items(out, node, depth, is_list_item);
    }
    mf_buffer_close(&flow);
}

void put_yaml_entry(mf_buffer *out, const mf_node *entry, int depth)
{
    put_items(out, &(mf_node){.kind = MF_NODE_MAP, .items = entry, .count = 1}, depth, false);
}
