#include "authoring/scaffold.h"

#include "host/declarations.h"
#include "host/installation.h"
#include "host/staging.h"
#include "host/yaml_load.h"
#include "run/console.h"
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <moeflow/sdk.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The template's name, and its spelling in tables, columns and rules. */
#define TEMPLATE_NAME "my-plugin"
#define TEMPLATE_IDENTIFIER "my_plugin"
#define MAX_NAME_LENGTH 48

typedef struct scaffold {
    mf_context *ctx;
    const char *folder, *name, *identifier;
    mf_texts written_paths;
} scaffold;

/* The folder's name, made into a plain one. */
static const char *folder_name(mf_context *ctx, const char *folder)
{
    char resolved[PATH_MAX];
    const mf_texts parts = mf_split(ctx, realpath(folder, resolved) ? resolved : folder, '/');
    const char *last = parts.count > 0 ? parts.items[parts.count - 1] : "";
    char *name = mf_format(ctx, "%s%s", isalpha((unsigned char)last[0]) ? "" : "plugin-", last);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) || *at == '_' ? *at : '-';
    return name;
}

static mf_status check_name(const scaffold *self, const registry *installed)
{
    mf_context *ctx = self->ctx;
    mf_hint(ctx, "choose another one with --name");
    if (!is_plain_name(self->name) || strlen(self->name) > MAX_NAME_LENGTH)
        return mf_bad_config(ctx, NULL,
                             "\"%s\" is no name for a plugin: start with a letter, and use up to "
                             "%d letters, digits, - and _",
                             self->name, MAX_NAME_LENGTH);
    for (size_t i = 0; i < installed->components.count; i++) {
        const registered_component *entry = &installed->components.items[i];
        if (mf_equal(entry->component.name, self->name) ||
            component_product(&entry->component, self->identifier))
            return mf_bad_config(ctx, NULL, "the name \"%s\" is taken by %s", self->name,
                                 entry->plugin_path);
    }
    mf_recover(ctx);
    return MF_OK;
}

static const char *renamed(const scaffold *self, const char *text)
{
    mf_buffer out = mf_buffer_create(self->ctx);
    while (*text) {
        const bool is_name = mf_starts_with(text, TEMPLATE_NAME);
        if (is_name || mf_starts_with(text, TEMPLATE_IDENTIFIER)) {
            mf_put(&out, is_name ? self->name : self->identifier);
            text += strlen(TEMPLATE_NAME);
        } else {
            mf_put_char(&out, *text++);
        }
    }
    return mf_buffer_text(&out);
}

static mf_status copy_file(scaffold *self, const char *from)
{
    mf_context *ctx = self->ctx;
    mf_bytes text;
    MF_TRY(yaml_read_file(ctx, from, &text));
    const char *path = mf_path_join(ctx, self->folder, mf_path_name(from));
    FILE *file = fopen(path, "wxe");
    if (file)
        *MF_PUSH(ctx, &self->written_paths) = path;
    const bool is_written = file && fputs(renamed(self, text.data), file) != EOF;
    if (file && fclose(file) == 0 && is_written)
        return MF_OK;
    return mf_fail(ctx, "cannot write %s: %s", path, mf_errno_text(ctx, errno));
}

static bool has_written_stem_of(const scaffold *self, const char *name)
{
    for (size_t i = 0; i < self->written_paths.count; i++) {
        if (strncmp(mf_path_name(self->written_paths.items[i]), name, strcspn(name, ".") + 1) == 0)
            return true;
    }
    return false;
}

/* A kind's own file stands in for a common one of the same stem: sample.csv for sample.json. */
static mf_status copy_part(scaffold *self, const char *part)
{
    mf_context *ctx = self->ctx;
    const char *folder = mf_format(ctx, "%s/template/%s", ctx->data_dir, part);
    mf_texts names;
    if (!mf_list_folder(ctx, folder, &names))
        return mf_fail(ctx, "cannot read the template %s: %s", folder, mf_errno_text(ctx, errno));
    for (size_t i = 0; i < names.count; i++) {
        if (!has_written_stem_of(self, names.items[i]))
            MF_TRY(copy_file(self, mf_path_join(ctx, folder, names.items[i])));
    }
    return MF_OK;
}

static mf_status print_next_steps(const scaffold *self, const char *kind)
{
    mf_context *ctx = self->ctx;
    const char *prefix = mf_path_folder(ctx, installed_path(ctx, "bin"));
    return console_print(
        ctx, mf_format(ctx,
                       "Made the %s \"%s\"; its code is %s. Build and try it:\n\n"
                       "  cd %s\n"
                       "  cmake -S . -B build -DCMAKE_PREFIX_PATH=%s && cmake --build build\n"
                       "  ctest --test-dir build\n"
                       "  moeflow run pipeline.yaml\n"
                       "  moeflow analyze YOUR_PROFILE --plugin build/%s.so\n",
                       kind, self->name, mf_path_join(ctx, self->folder, "plugin.c"),
                       mf_shell_word(ctx, self->folder), mf_shell_word(ctx, prefix), self->name));
}

mf_status scaffold_create(mf_context *ctx, const registry *installed, const char *folder,
                          const char *kind, const char *name)
{
    scaffold self = {ctx, folder, name ? name : folder_name(ctx, folder)};
    char *identifier = mf_format(ctx, "%s", self.name);
    for (char *at = identifier; *at; at++)
        *at = *at == '-' ? '_' : (char)tolower((unsigned char)*at);
    self.identifier = identifier;
    MF_TRY(check_name(&self, installed));
    mf_texts present;
    if (mf_list_folder(ctx, folder, &present) && present.count > 0) {
        mf_hint(ctx, "name a new or an empty folder");
        return mf_bad_config(ctx, NULL, "%s is not empty", folder);
    }
    const bool is_new = !mf_is_folder(folder);
    if (!make_folders(ctx, NULL, folder))
        return mf_fail(ctx, "cannot make the folder %s: %s", folder, mf_errno_text(ctx, errno));
    if (copy_part(&self, kind) == MF_OK && copy_part(&self, "common") == MF_OK)
        return print_next_steps(&self, kind);
    for (size_t i = 0; i < self.written_paths.count; i++)
        unlink(self.written_paths.items[i]);
    if (is_new)
        rmdir(folder);
    return MF_FAILED;
}
