/* What a plugin declares. It exports one function, `moeflow_plugin`; see MF_PLUGIN. */
#ifndef MOEFLOW_PLUGIN_H
#define MOEFLOW_PLUGIN_H

#include <moeflow/host.h>

typedef enum mf_kind { MF_INPUT = 1, MF_MAPPER = 2, MF_ANALYZER = 3, MF_EMITTER = 4 } mf_kind;

typedef enum mf_stage {
    MF_STAGE_SOURCE = 1, /* once per source, in its worker process; all inputs and mappers */
    MF_STAGE_CROSS = 2,  /* once, on the tables that crossed */
    /* Once per source that a cross-stage analyzer asked for, after its input and mappers. It sees
     * that source's tables and, under other names, those of the cross stage. */
    MF_STAGE_REVISIT = 3
} mf_stage;

typedef enum mf_option_type {
    MF_OPTION_TEXT = 1,
    MF_OPTION_BOOL = 2,     /* true/false, on/off, yes/no, 1/0 */
    MF_OPTION_INT = 3,      /* any whole number */
    MF_OPTION_COUNT = 4,    /* a whole number from 0 */
    MF_OPTION_REAL = 5,     /* "5%" reads as 0.05 */
    MF_OPTION_DURATION = 6, /* a number with ns, us, ms or s */
    MF_OPTION_PATH = 7,     /* written in a pipeline file, it is relative to that file */
    MF_OPTION_LIST = 8,     /* of texts; a single text is a list of one */
    MF_OPTION_YAML = 9      /* any value; `prepare` checks it */
} mf_option_type;

typedef struct mf_option {
    const char *name; /* NULL ends a list of options */
    mf_option_type type;
    const char *default_text; /* NULL: unset unless given */
    const char *help;
    const char *choices; /* comma-separated, or NULL */
} mf_option;

enum mf_need_flag {
    MF_NEED_OPTIONAL = 1 /* run after its producers, and without it too */
};

/* A component is skipped, with the reason in run.json, for a source that lacks what it needs. */
typedef struct mf_need {
    const char *table;   /* NULL ends a list; "*" is every table of inputs, mappers and analyzers */
    const char *columns; /* comma-separated, or NULL */
    uint32_t flags;
} mf_need;

/* How sure an input is of a path, from 0 (not mine) to 100. The highest score reads it. */
enum mf_probe_score {
    MF_PROBE_NO = 0,
    MF_PROBE_IF_NAMED = 5, /* up to this: only when the user named the path, not in a walk */
    MF_PROBE_LIKELY = 50,
    MF_PROBE_CERTAIN = 100
};

/* Components that do not need each other's tables run at the same time on different threads, so
 * a plugin keeps no mutable global state. It never prints and never exits.
 *
 * Components of one plugin that share their kind and name form one pipeline step. That is how an
 * analyzer has a part in each stage. */
typedef struct mf_component {
    size_t struct_size;
    mf_kind kind;
    mf_stage stage;
    const char *name;
    const char *help;
    const mf_option *options;             /* may be NULL */
    const mf_need *needs;                 /* may be NULL */
    const mf_table_decl *const *produces; /* ends with NULL; a table "*" allows any */

    /* Optional. Runs once, in pipeline order, before any data is read, and under `check`. It
     * validates options, may set `ctx->state`, and may create tables for every later call. From
     * host 1.1, MF_NOT_APPLICABLE skips the step for every input, and no table is kept for it. */
    mf_status (*prepare)(mf_context *ctx);
    /* Inputs only. Scores a file or a folder by its content. A folder that no input claims is
     * searched for sources. */
    int (*probe)(mf_context *ctx, const char *path);
    mf_status (*run)(mf_context *ctx);
    /* Optional. Runs after all output is in place: for a source-stage component, once for each
     * source on which `run` succeeded. It sees no tables. */
    mf_status (*committed)(mf_context *ctx);
    /* Optional. Frees what `prepare` took from other libraries, even when it failed. */
    void (*destroy)(void *state);

    /* Mappers and analyzers that it builds on, comma-separated; may be NULL. Those that a pipeline
     * lacks are added with their default options. */
    const char *brings;
} mf_component;

typedef struct mf_plugin {
    size_t struct_size;
    uint32_t abi_version;
    const char *version;
    const mf_component *const *components; /* ends with NULL */
} mf_plugin;

#define MF_PLUGIN_SYMBOL "moeflow_plugin"

#ifdef __cplusplus
#define MF_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define MF_EXPORT __attribute__((visibility("default")))
#endif

MF_EXPORT const mf_plugin *moeflow_plugin(void);

/* Defines the entry point: MF_PLUGIN("1.0", &first_component, &second_component) */
#define MF_PLUGIN(version_text, ...)                                                               \
    MF_EXPORT const mf_plugin *moeflow_plugin(void)                                                \
    {                                                                                              \
        static const mf_component *const components[] = {__VA_ARGS__, NULL};                       \
        static const mf_plugin plugin = {sizeof(mf_plugin), MF_ABI_VERSION, version_text,          \
                                         components};                                              \
        return &plugin;                                                                            \
    }

#endif
