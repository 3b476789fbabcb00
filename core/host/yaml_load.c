/* Builds nodes from libyaml's events rather than from its documents, so that the limits apply
 * while the file is being read. */
#include "host/yaml_load.h"

#include "host/panic.h"
#include <errno.h>
#include <moeflow/sdk.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <yaml.h>

#define MAX_DEPTH 64
#define MAX_VALUES 1000000 /* with aliases expanded */
#define MAX_FILE_BYTES ((size_t)16 * 1024 * 1024)

typedef struct anchor {
    mf_node node;
    size_t value_count;
} anchor;

typedef MF_VECTOR(mf_node) node_list;

typedef struct loader {
    mf_context *ctx;
    const char *path;
    mf_bytes text;
    yaml_parser_t parser;
    yaml_event_t event;
    mf_groups anchor_names;
    MF_VECTOR(anchor) anchors;
    size_t value_count;
} loader;

static atomic_uint_least64_t parsed_digest;

static mf_node node_at(const loader *self, yaml_mark_t mark)
{
    return (mf_node){
        .file = self->path, .line = (uint32_t)mark.line + 1, .column = (uint32_t)mark.column + 1};
}

static yaml_mark_t mark_of_byte(const loader *self, size_t offset)
{
    yaml_mark_t mark = {0};
    for (size_t i = 0; i < MF_MIN(offset, self->text.size); i++) {
        mark.line += self->text.data[i] == '\n';
        mark.column = self->text.data[i] == '\n' ? 0 : mark.column + 1;
    }
    return mark;
}

static mf_status next_event(loader *self)
{
    yaml_event_delete(&self->event);
    if (yaml_parser_parse(&self->parser, &self->event))
        return MF_OK;
    if (self->parser.error == YAML_MEMORY_ERROR)
        panic(OUT_OF_MEMORY);
    const bool is_encoding = self->parser.error == YAML_READER_ERROR;
    const mf_node place =
        node_at(self, is_encoding ? mark_of_byte(self, self->parser.problem_offset)
                                  : self->parser.problem_mark);
    mf_hint(self->ctx, is_encoding ? "save the file as UTF-8 text"
                                   : "indent with spaces, close every bracket and quote, and put "
                                     "patterns in single quotes");
    return mf_bad_config(self->ctx, &place, "not valid YAML: %s", self->parser.problem);
}

static int64_t name_key(loader *self, const yaml_char_t *name)
{
    return mf_intern(self->ctx, (const char *)name);
}

static void read_scalar(loader *self, mf_node *node)
{
    const char *text = (const char *)self->event.data.scalar.value;
    const bool is_plain = self->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (is_plain && (text[0] == '\0' || mf_list_contains("~,null,Null,NULL", text)))
        return;
    node->kind = MF_NODE_SCALAR;
    node->text = mf_copy_text(self->ctx, text, self->event.data.scalar.length);
}

static mf_status read_alias(loader *self, mf_node *node)
{
    const yaml_char_t *name = self->event.data.alias.anchor;
    const uint32_t index = mf_groups_find(&self->anchor_names, MF_KEY(name_key(self, name)));
    if (index >= self->anchors.count)
        return mf_bad_config(self->ctx, node, "alias *%s has no anchor before it", name);
    *node = self->anchors.items[index].node;
    self->value_count += self->anchors.items[index].value_count;
    return MF_OK;
}

/* Adds the entries of a `<<` value, a map or a list of maps, that the map does not have yet. */
static mf_status merge_entries(loader *self, const mf_node *merged, mf_groups *keys,
                               node_list *entries)
{
    const size_t map_count = merged->kind == MF_NODE_LIST ? merged->count : 1;
    for (size_t i = 0; i < map_count; i++) {
        const mf_node *map = merged->kind == MF_NODE_LIST ? &merged->items[i] : merged;
        MF_TRY(mf_node_expect(self->ctx, map, MF_NODE_MAP));
        for (size_t j = 0; j < map->count; j++) {
            const int64_t key = mf_intern(self->ctx, map->items[j].key);
            if (mf_groups_add(keys, &key) == entries->count)
                *MF_PUSH(self->ctx, entries) = map->items[j];
        }
    }
    return MF_OK;
}

/* Turns alternating keys and values into entries. */
static mf_status make_map(loader *self, const node_list *items, mf_node *map)
{
    node_list entries = {0};
    mf_groups keys = mf_groups_create(self->ctx, 1);
    for (size_t i = 0; i + 1 < items->count; i += 2) {
        const mf_node *key = &items->items[i];
        if (key->kind != MF_NODE_SCALAR)
            return mf_bad_config(self->ctx, key, "a key must be text; put \"${name}\" in quotes");
        if (mf_equal(key->text, "<<"))
            continue;
        const uint32_t index = mf_groups_add(&keys, MF_KEY(mf_intern(self->ctx, key->text)));
        if (index < entries.count) {
            mf_hint(self->ctx, "keep one of the two, or join them");
            return mf_bad_config(self->ctx, key, "key \"%s\" is already on line %u", key->text,
                                 entries.items[index].line);
        }
        mf_node *entry = MF_PUSH(self->ctx, &entries);
        *entry = items->items[i + 1];
        entry->key = key->text;
        entry->line = key->line;
        entry->column = key->column;
    }
    for (size_t i = 0; i + 1 < items->count; i += 2) {
        if (mf_equal(items->items[i].text, "<<"))
            MF_TRY(merge_entries(self, &items->items[i + 1], &keys, &entries));
    }
    mf_groups_release(&keys);
    map->items = entries.items;
    map->count = entries.count;
    return MF_OK;
}

static mf_status read_value(loader *self, size_t depth, mf_node *node);

static mf_status read_collection(loader *self, size_t depth, mf_node *node)
{
    node->kind = self->event.type == YAML_MAPPING_START_EVENT ? MF_NODE_MAP : MF_NODE_LIST;
    if (depth == MAX_DEPTH)
        return mf_bad_config(self->ctx, node, "nested deeper than the limit of %d", MAX_DEPTH);
    node_list items = {0};
    for (;;) {
        MF_TRY(next_event(self));
        if (self->event.type == YAML_MAPPING_END_EVENT ||
            self->event.type == YAML_SEQUENCE_END_EVENT)
            break;
        MF_TRY(read_value(self, depth + 1, MF_PUSH(self->ctx, &items)));
    }
    if (node->kind == MF_NODE_MAP)
        return make_map(self, &items, node);
    node->items = items.items;
    node->count = items.count;
    return MF_OK;
}

static const yaml_char_t *anchor_name(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return event->data.scalar.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return event->data.sequence_start.anchor;
    return event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor : NULL;
}

/* Reads the value that the current event starts. */
static mf_status read_value(loader *self, size_t depth, mf_node *node)
{
    *node = node_at(self, self->event.start_mark);
    const int64_t name = name_key(self, anchor_name(&self->event));
    const size_t values_before = self->value_count++;
    if (self->event.type == YAML_ALIAS_EVENT)
        MF_TRY(read_alias(self, node));
    else if (self->event.type == YAML_SCALAR_EVENT)
        read_scalar(self, node);
    else
        MF_TRY(read_collection(self, depth, node));
    if (self->value_count > MAX_VALUES)
        return mf_bad_config(self->ctx, node,
                             "more than the limit of %d values, with aliases expanded", MAX_VALUES);
    if (name != MF_NULL_STR) {
        const uint32_t index = mf_groups_add(&self->anchor_names, &name);
        anchor *named = index < self->anchors.count ? &self->anchors.items[index]
                                                    : MF_PUSH(self->ctx, &self->anchors);
        *named = (anchor){*node, self->value_count - values_before};
    }
    return MF_OK;
}

static mf_status read_stream(loader *self, mf_node *root)
{
    *root = (mf_node){.file = self->path, .line = 1, .column = 1};
    MF_TRY(next_event(self));
    for (;;) {
        MF_TRY(next_event(self));
        if (self->event.type == YAML_STREAM_END_EVENT)
            return MF_OK;
        mf_node document;
        MF_TRY(next_event(self));
        MF_TRY(read_value(self, 0, &document));
        MF_TRY(next_event(self));
        if (document.kind == MF_NODE_NULL)
            continue;
        if (root->kind != MF_NODE_NULL)
            return mf_bad_config(self->ctx, &document, "a second YAML document; keep one per file");
        *root = document;
    }
}

mf_status yaml_read_file(mf_context *ctx, const char *path, mf_bytes *text)
{
    FILE *file = fopen(path, "rbe");
    mf_buffer content = mf_buffer_create(ctx);
    while (file && !feof(file) && !ferror(file) && content.size_bytes <= MAX_FILE_BYTES)
        content.size_bytes += fread(mf_buffer_reserve(&content, BUFSIZ), 1, BUFSIZ, file);
    const int error_number = !file || ferror(file) ? errno : 0;
    if (file)
        (void)fclose(file);
    *text = (mf_bytes){mf_buffer_text(&content), content.size_bytes};
    if (error_number != 0) {
        mf_hint(ctx, "check the path of the YAML file");
        return mf_bad_config(ctx, NULL, "cannot read %s: %s", path,
                             mf_errno_text(ctx, error_number));
    }
    if (content.size_bytes <= MAX_FILE_BYTES)
        return MF_OK;
    mf_hint(ctx, "check that this is the YAML file, and not the data to analyze");
    return mf_bad_config(ctx, NULL, "%s: longer than the limit of %zu MiB for YAML", path,
                         MAX_FILE_BYTES >> 20);
}

mf_status yaml_parse(mf_context *ctx, const char *path, mf_bytes text, const mf_node **root)
{
    parsed_digest += mf_hash_bytes(text.data, text.size, 0);
    loader self = {.ctx = ctx,
                   .path = mf_format(ctx, "%s", path),
                   .text = text,
                   .anchor_names = mf_groups_create(ctx, 1)};
    if (!yaml_parser_initialize(&self.parser))
        panic(OUT_OF_MEMORY);
    yaml_parser_set_input_string(&self.parser, (const unsigned char *)text.data, text.size);
    mf_node *document = MF_NEW(ctx, mf_node, 1);
    const mf_status status = read_stream(&self, document);
    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.parser);
    *root = document;
    return status;
}

mf_status yaml_load(mf_context *ctx, const char *path, const mf_node **root)
{
    mf_bytes text;
    MF_TRY(yaml_read_file(ctx, path, &text));
    const mf_status status = yaml_parse(ctx, path, text, root);
    mf_free(ctx, (void *)text.data);
    return status;
}

mf_status yaml_load_wording(mf_context *ctx, const char *path, const mf_node **root)
{
    mf_bytes text;
    MF_TRY(yaml_read_file(ctx, path, &text));
    parsed_digest -= mf_hash_bytes(text.data, text.size, 0);
    return yaml_parse(ctx, path, text, root);
}

uint64_t yaml_parsed_digest(void)
{
    return parsed_digest;
}
