#include "pipeline/pipeline.h"

#include "host/declarations.h"
#include "host/installation.h"
#include "host/panic.h"
#include "host/yaml_load.h"
#include "pipeline/extends.h"
#include "pipeline/needs.h"
#include "pipeline/order.h"
#include "pipeline/steps.h"
#include <moeflow/sdk.h>
#include <string.h>

#define PIPELINE_FORMAT_VERSION 1
#define MAX_EXTENDS_DEPTH 8
#define PIPELINE_KEYS                                                                              \
    "version,extends,description,params,plugin_path,input,mappers,analyzers,emitters,output_dir"

const char *step_title(mf_context *ctx, const step *self)
{
    return mf_format(ctx, "%s \"%s\"", kind_name(self->component->kind), self->component->name);
}

mf_status step_fail(mf_context *ctx, const step *self, mf_status status, const char *what)
{
    /* A line of a shipped pipeline means nothing to its user. */
    const bool is_users = self->place.line > 0 && !mf_starts_with(self->place.file, ctx->data_dir);
    if (is_users)
        mf_fail(ctx, "%s %s (%s:%u:%u)", step_title(ctx, self), what, self->place.file,
                self->place.line, self->place.column);
    else
        mf_fail(ctx, "%s %s", step_title(ctx, self), what);
    return status;
}

/* Merging and declaring compare each entry with every other, so they are counted first. */
static mf_status check_sizes(mf_context *ctx, const mf_node *document)
{
    for (size_t i = 0; i < document->count; i++) {
        const mf_node *section = &document->items[i];
        const bool holds_steps = !mf_list_contains("params,plugin_path", section->key);
        if (section->count > MAX_STEPS)
            return mf_bad_config(ctx, section, "more than the limit of %d %s", MAX_STEPS,
                                 holds_steps ? "steps" : section->key);
    }
    return MF_OK;
}

static mf_status check_document(mf_context *ctx, const mf_node *document)
{
    if (document->kind != MF_NODE_MAP) {
        mf_hint(ctx,
                "a pipeline is a map with input, analyzers and emitters; to analyze a profile, "
                "use `moeflow analyze PATH`");
        return mf_bad_config(ctx, document, "not a pipeline");
    }
    int64_t version = PIPELINE_FORMAT_VERSION;
    MF_TRY(mf_node_int(ctx, mf_node_get(document, "version"), &version));
    if (version != PIPELINE_FORMAT_VERSION)
        return mf_bad_config(ctx, mf_node_get(document, "version"),
                             "this moeflow reads pipelines of version %d", PIPELINE_FORMAT_VERSION);
    MF_TRY(mf_node_check_keys(ctx, document, PIPELINE_KEYS));
    return check_sizes(ctx, document);
}

static mf_status find_base(mf_context *ctx, const mf_node *name, const char **path)
{
    MF_TRY(mf_node_expect(ctx, name, MF_NODE_SCALAR));
    const bool is_file_name = strpbrk(name->text, "./") != NULL;
    *path =
        is_file_name ? mf_node_path(ctx, name, name->text) : shipped_pipeline_path(ctx, name->text);
    if (mf_is_file(*path))
        return MF_OK;
    if (is_file_name)
        return mf_bad_config(ctx, name, "there is no file %s to extend", *path);
    mf_buffer known = mf_buffer_create(ctx);
    const mf_texts shipped = shipped_command_names(ctx);
    for (size_t i = 0; i < shipped.count; i++)
        mf_put_list_item(&known, shipped.items[i]);
    return mf_unknown_name(ctx, name, "command", name->text, mf_buffer_text(&known));
}

static mf_status complete_document(mf_context *ctx, size_t depth, const mf_node **document)
{
    MF_TRY(check_document(ctx, *document));
    const mf_node *base_name = mf_node_get(*document, "extends");
    if (!base_name)
        return MF_OK;
    if (depth == MAX_EXTENDS_DEPTH)
        return mf_bad_config(ctx, base_name,
                             "pipelines extend each other in a circle, or more than %d deep",
                             MAX_EXTENDS_DEPTH);
    const char *base_path = NULL;
    const mf_node *base = NULL;
    MF_TRY(find_base(ctx, base_name, &base_path));
    MF_TRY(yaml_load(ctx, base_path, &base));
    MF_TRY(complete_document(ctx, depth + 1, &base));
    *document = extends_merge(ctx, base, *document);
    return MF_OK;
}

mf_status pipeline_open(mf_context *ctx, pipeline *opened)
{
    if (!opened->text.data)
        MF_TRY(yaml_read_file(ctx, opened->path, &opened->text));
    MF_TRY(yaml_parse(ctx, opened->path, opened->text, &opened->document));
    MF_TRY(complete_document(ctx, 0, &opened->document));
    MF_TRY(params_declare(ctx, mf_node_get(opened->document, "params"), &opened->params));
    return params_read_arguments(ctx, &opened->params, &opened->arguments);
}

static mf_status resolve_output_dir(mf_context *ctx, pipeline *self)
{
    mf_node value;
    MF_TRY(
        params_substitute(ctx, &self->params, mf_node_get(self->document, "output_dir"), &value));
    const param *flag = params_find(&self->params, "output_dir");
    if (flag->is_given || value.kind == MF_NODE_NULL)
        value = flag->value;
    MF_TRY(value_check(ctx, &(mf_option){.type = MF_OPTION_PATH}, &value));
    self->names_output_dir = value.text && value.text[0];
    self->output_dir = self->names_output_dir ? value.text : "output";
    return MF_OK;
}

/* Arguments that no param took replace the paths of the file's input. */
static mf_status take_spare_arguments(mf_context *ctx, pipeline *self)
{
    const node_list *spare = &self->params.spare_arguments;
    if (spare->count == 0)
        return MF_OK;
    bool has_positional = false;
    for (size_t i = 0; i < self->params.params.count; i++)
        has_positional |= self->params.params.items[i].is_positional;
    if (has_positional || self->inputs.count != 1) {
        mf_hint(ctx, "--help shows the usage");
        return mf_bad_config(ctx, NULL, "unexpected argument \"%s\"", spare->items[0].text);
    }
    self->inputs.items[0].paths = *spare;
    return MF_OK;
}

mf_status pipeline_resolve(mf_context *ctx, pipeline *self)
{
    mf_node plugin_path;
    mf_texts folders;
    MF_TRY(params_substitute(ctx, &self->params, mf_node_get(self->document, "plugin_path"),
                             &plugin_path));
    MF_TRY(plugin_search_path(ctx, params_value(&self->params, "plugin_path"), &plugin_path,
                              &folders));
    MF_TRY(registry_load(ctx, params_value(&self->params, "plugin"), &folders, &self->plugins));
    MF_TRY(resources_read(ctx, &self->params, &self->resources));
    MF_TRY(resolve_output_dir(ctx, self));
    MF_TRY(steps_read(ctx, self));
    MF_TRY(take_spare_arguments(ctx, self));
    MF_TRY(needs_check(ctx, self));
    return steps_order(ctx, self);
}
