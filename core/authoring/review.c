#include "authoring/review.h"

#include "host/call.h"
#include "host/declarations.h"
#include "pipeline/steps.h"
#include <moeflow/sdk.h>

typedef struct review {
    mf_context *ctx;
    const mf_component *component;
    mf_texts faults;
} review;

static void note_fault(review *self, const char *fault)
{
    *MF_PUSH(self->ctx, &self->faults) = mf_format(
        self->ctx, "%s \"%s\" %s", kind_name(self->component->kind), self->component->name, fault);
}

static bool is_blank(const char *text)
{
    return !text || !text[0];
}

static void review_option(review *self, const mf_option *option)
{
    mf_context *ctx = self->ctx;
    const char *fault = NULL;
    mf_node value = scalar_node(NULL, option->default_text);
    if (!is_plain_name(option->name))
        fault = "whose name is not a word";
    else if (mf_list_contains(self->component->kind == MF_INPUT ? INPUT_KEYS : STEP_KEYS,
                              option->name))
        fault = "whose name a pipeline uses for the step itself";
    else if (component_option(self->component, option->name) != option)
        fault = "twice";
    else if (is_blank(option->help))
        fault = "without help";
    else if (option->default_text && value_check(ctx, option, &value) != MF_OK)
        fault = mf_format(ctx, "with a wrong default: %s", call_causes(ctx, ": "));
    mf_recover(ctx);
    if (fault)
        note_fault(self, mf_format(ctx, "has the option \"%s\" %s", option->name, fault));
}

static void review_table(review *self, const mf_table_decl *table)
{
    mf_context *ctx = self->ctx;
    if (mf_equal(table->name, EVERY_TABLE))
        return;
    if (is_blank(table->help))
        note_fault(self, mf_format(ctx, "has the table \"%s\" without help", table->name));
    if (table->flags & MF_TABLE_RESULT && !is_plain_file_name(table->name))
        note_fault(self, mf_format(ctx, "has the result \"%s\", whose name no file can have",
                                   table->name));
    if (table->flags & MF_TABLE_EXTENDS && !component_need(self->component, table->name))
        note_fault(self, mf_format(ctx, "extends \"%s\" but does not need it", table->name));
    for (const mf_column_decl *column = table->columns; column && column->name; column++) {
        if (is_blank(column->help) && !(column->flags & MF_COLUMN_HIDDEN))
            note_fault(self, mf_format(ctx, "has the column \"%s\" of \"%s\" without help",
                                       column->name, table->name));
    }
}

static void review_component(review *self)
{
    const mf_component *component = self->component;
    if (!is_plain_name(component->name) || mf_equal(component->name, "auto"))
        note_fault(self, "needs another name: a word of letters, digits, - and _");
    if (is_blank(component->help))
        note_fault(self, "has no help");
    if (component->kind != MF_INPUT && component->probe)
        note_fault(self, "has a probe, which only inputs have");
    if (component->kind == MF_INPUT && component->needs && component->needs->table)
        note_fault(self, "has needs, but an input runs first");
    for (const mf_option *option = component->options; option && option->name; option++)
        review_option(self, option);
    for (const mf_table_decl *const *table = component->produces; table && *table; table++)
        review_table(self, *table);
}

mf_status review_declarations(mf_context *ctx, const registry *plugins)
{
    review self = {.ctx = ctx};
    for (size_t i = 0; i < plugins->named_count; i++) {
        self.component = &plugins->components.items[i].component;
        review_component(&self);
    }
    if (plugins->named_count == 0)
        return mf_fail(ctx, "the plugin lists no component");
    for (size_t i = self.faults.count; i-- > 0;)
        mf_fail(ctx, "%s", self.faults.items[i]);
    return self.faults.count == 0 ? MF_OK : MF_FAILED;
}
