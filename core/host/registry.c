#include "host/registry.h"

#include "host/declarations.h"
#include "host/identity.h"
#include <dlfcn.h>
#include <errno.h>
#include <ltdl.h>
#include <moeflow/sdk.h>
#include <stdlib.h>
#include <string.h>

/* The sizes of the structs in ABI version 1, which every plugin has at least. */
#define FIRST_PLUGIN_BYTES (offsetof(mf_plugin, components) + sizeof(void *))
#define FIRST_COMPONENT_BYTES (offsetof(mf_component, destroy) + sizeof(void *))

const registered_component *registry_find(const registry *plugins, mf_kind kind, const char *name)
{
    for (size_t i = 0; i < plugins->components.count; i++) {
        const mf_component *component = &plugins->components.items[i].component;
        if ((kind == 0 || component->kind == kind) && mf_equal(component->name, name))
            return &plugins->components.items[i];
    }
    return NULL;
}

static void register_component(mf_context *ctx, registry *plugins, registered_component entry,
                               const mf_component *declared)
{
    const bool has_size = declared->struct_size >= FIRST_COMPONENT_BYTES;
    if (has_size)
        memcpy(&entry.component, declared, MF_MIN(declared->struct_size, sizeof *declared));
    const char *name = entry.component.name ? entry.component.name : "";
    const char *fault =
        has_size ? declaration_fault(ctx, &entry.component) : "does not set its struct_size";
    const registered_component *taken = registry_find(plugins, entry.component.kind, name);
    if (!fault && taken && taken->plugin_path != entry.plugin_path) {
        plugins->components.items[taken - plugins->components.items].hidden_path =
            entry.plugin_path;
        fault = mf_format(ctx, "has the name of one in %s, which is used; rename one of them",
                          taken->plugin_path);
    }
    if (fault)
        *MF_PUSH(ctx, &plugins->problems) =
            mf_format(ctx, "%s: component \"%s\" %s", entry.plugin_path, name, fault);
    else
        *MF_PUSH(ctx, &plugins->components) = entry;
}

/* The descriptor, or NULL and the problem. */
static const mf_plugin *open_plugin(mf_context *ctx, const char *path, const char **problem)
{
    /* libltdl would report a missing dependency as "file not found". */
    void *library =
        dlopen(strchr(path, '/') ? path : mf_format(ctx, "./%s", path), RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        *problem = mf_format(ctx, "%s; install what it lacks, or rebuild it", dlerror());
        return NULL;
    }
    const mf_plugin *(*entry_point)(void) = NULL;
    void *symbol = dlsym(library, MF_PLUGIN_SYMBOL);
    memcpy((void *)&entry_point, (const void *)&symbol, sizeof symbol);
    const mf_plugin *plugin = entry_point ? entry_point() : NULL;
    if (!entry_point)
        *problem = mf_format(ctx, "%s; define it with MF_PLUGIN", dlerror());
    else if (!plugin || plugin->struct_size < FIRST_PLUGIN_BYTES || !plugin->components ||
             plugin->abi_version == 0)
        *problem = "its descriptor is not valid; define it with MF_PLUGIN";
    else if (plugin->abi_version > MF_ABI_VERSION)
        *problem = mf_format(ctx,
                             "it needs ABI version %u and this moeflow has %d; upgrade moeflow, "
                             "or rebuild the plugin against it",
                             plugin->abi_version, MF_ABI_VERSION);
    else
        return plugin;
    return NULL;
}

typedef struct search {
    mf_context *ctx;
    registry *plugins;
    mf_groups seen_files; /* a folder may be on the path twice */
} search;

static void load_file(search *self, const char *path)
{
    mf_context *ctx = self->ctx;
    struct stat status;
    if (stat(path, &status) == 0 && !identity_add(&self->seen_files, &status))
        return;
    const char *problem = "";
    const mf_plugin *plugin = open_plugin(ctx, path, &problem);
    if (!plugin) {
        *MF_PUSH(ctx, &self->plugins->problems) =
            strstr(problem, path) ? problem : mf_format(ctx, "%s: %s", path, problem);
        return;
    }
    const registered_component entry = {.plugin_path = mf_format(ctx, "%s", path),
                                        .plugin_version = plugin->version ? plugin->version : ""};
    for (const mf_component *const *component = plugin->components; *component; component++)
        register_component(ctx, self->plugins, entry, *component);
}

static int visit_file(const char *path_without_extension, void *user)
{
    search *self = user;
    const char *path = mf_format(self->ctx, "%s.so", path_without_extension);
    if (mf_is_file(path))
        load_file(self, path);
    return 0;
}

static void load_folder(search *self, const char *folder)
{
    const size_t seen_count = self->seen_files.count;
    errno = 0;
    lt_dlforeachfile(folder, visit_file, self);
    /* libltdl takes a folder that it cannot list for an empty one. */
    if (self->seen_files.count == seen_count && errno == EACCES)
        *MF_PUSH(self->ctx, &self->plugins->problems) =
            mf_format(self->ctx, "cannot list %s: %s", folder, mf_errno_text(self->ctx, EACCES));
}

static mf_status load_named_file(search *self, const mf_node *file)
{
    if (!mf_is_file(file->text)) {
        mf_hint(self->ctx, "name the plugin's .so file; --with NAME adds one that is installed");
        return mf_bad_config(self->ctx, file, "there is no file %s", file->text);
    }
    load_file(self, file->text);
    if (self->plugins->problems.count == 0)
        return MF_OK;
    for (size_t i = self->plugins->problems.count; i-- > 0;)
        mf_fail(self->ctx, "%s", self->plugins->problems.items[i]);
    return mf_bad_config(self->ctx, NULL, "cannot load the plugin %s", file->text);
}

mf_status registry_load(mf_context *ctx, const mf_node *files, const mf_texts *folders,
                        registry *plugins)
{
    *plugins = (registry){0};
    search self = {ctx, plugins, identities_create(ctx)};
    for (size_t i = 0; i < mf_node_count(files); i++)
        MF_TRY(load_named_file(&self, mf_node_item(files, i)));
    plugins->named_count = plugins->components.count;
    if (lt_dlinit() != 0)
        return mf_fail(ctx, "libltdl cannot start");
    for (size_t i = 0; i < folders->count; i++)
        load_folder(&self, folders->items[i]);
    lt_dlexit();
    return MF_OK;
}

mf_status registry_fail_unknown(mf_context *ctx, const registry *plugins, const mf_node *where,
                                mf_kind kind, const char *name)
{
    const registered_component *other = registry_find(plugins, 0, name);
    if (other)
        mf_hint(ctx, "\"%s\" is among the %ss", name, kind_name(other->component.kind));
    for (size_t i = 0; i < plugins->problems.count; i++)
        mf_fail(ctx, "a plugin was left out: %s", plugins->problems.items[i]);
    if (plugins->components.count == 0)
        mf_hint(ctx, "no plugin is installed; keep bin/ and lib/ of moeflow together");
    mf_buffer known = mf_buffer_create(ctx);
    for (size_t i = 0; i < plugins->components.count; i++) {
        const registered_component *entry = &plugins->components.items[i];
        if (registry_find(plugins, kind, entry->component.name) == entry)
            mf_put_list_item(&known, entry->component.name);
    }
    return mf_unknown_name(ctx, where, kind_name(kind), name, mf_buffer_text(&known));
}
