/* What the host does for a plugin. A plugin links nothing of the host: it calls through `mf_host`.
 * The SDK wraps each of these functions in a friendlier one. */
#ifndef MOEFLOW_HOST_H
#define MOEFLOW_HOST_H

#include <moeflow/table.h>

typedef struct mf_host mf_host;

/* One trace file or one profile folder. */
typedef struct mf_source {
    size_t struct_size;
    size_t index;       /* the value of `source` columns, from 0 */
    const char *path;   /* "-" is standard input */
    const char *format; /* the input component that reads it */
    const char *label;  /* from the pipeline's input, or NULL */
} mf_source;

/* One call of a component. It is valid until the callback returns. */
typedef struct mf_context {
    size_t struct_size;
    const mf_host *host;
    /* What `prepare` stored here. Later calls may run in other processes, so they only read it. */
    void *state;
    const mf_source *source; /* NULL outside the source and revisit stages */
    size_t source_count;     /* 0 until the sources have been found */
    const mf_source *const *sources;
    size_t thread_count;    /* how many threads this call may keep busy */
    const char *language;   /* "en" or "zh" */
    const char *data_dir;   /* holds the shipped pipelines, profiles and other data */
    const char *output_dir; /* for messages; write through `file_open` */
} mf_context;

typedef enum mf_message_kind {
    MF_MESSAGE_CAUSE = 1,   /* why the call fails or does not apply; add the innermost first */
    MF_MESSAGE_HINT = 2,    /* the user's next step after a failure; the first one is kept */
    MF_MESSAGE_WARNING = 3, /* goes to standard error and run.json */
    MF_MESSAGE_NOTE = 4,    /* a line of the result on standard output */
    MF_MESSAGE_RESET = 5    /* forget the causes and the hint: the call has recovered */
} mf_message_kind;

enum mf_file_flag {
    MF_FILE_REPORT = 1,  /* named on standard output as the place to look */
    MF_FILE_AT_PATH = 2, /* `name` is a path of the user's, not a name in the output folder */
    MF_FILE_STDOUT = 4,  /* standard output, in place of the short result; `name` is unused */
    /* Every source writes one part. The host joins them in source order: header, the parts that
     * are not empty with the separator between them, footer. */
    MF_FILE_PART = 8
};

typedef struct mf_bytes {
    const char *data;
    size_t size;
} mf_bytes;

typedef struct mf_file_spec {
    const char *name;
    uint32_t flags;
    mf_bytes header, separator, footer; /* with MF_FILE_PART */
} mf_file_spec;

typedef struct mf_file mf_file;

/* Memory, string, message and translation functions may be called from any thread of a call.
 * Calls of the other functions must not overlap within one context. */
struct mf_host {
    size_t struct_size;
    const char *version;

    /* An optional feature by name, or NULL. */
    const void *(*extension)(mf_context *ctx, const char *id);

    /* Memory belongs to the call and is released when it returns; that of `prepare` lasts for the
     * run. With `block` NULL the new memory is zeroed; a grown block's new tail is not. It never
     * returns NULL: without memory the host ends the source, or the run, with an error. */
    void *(*resize)(mf_context *ctx, void *block, size_t count, size_t item_size_bytes);
    void (*release)(mf_context *ctx, void *block);

    /* `text` is UTF-8 without NUL bytes. Interned text lasts for the run. */
    mf_str (*intern)(mf_context *ctx, const char *text, size_t size_bytes);
    const char *(*text)(mf_context *ctx, mf_str id); /* NULL for MF_NULL_STR */
    size_t (*string_count)(mf_context *ctx);         /* above every id given out so far */

    void (*message)(mf_context *ctx, mf_message_kind kind, const char *text);
    /* Ends the source, or the run, on a fault in the plugin itself. Does not return. */
    void (*panic)(mf_context *ctx, const char *text);
    /* The English text or printf format in the run's language; unchanged when there is none. */
    const char *(*translate)(mf_context *ctx, const char *english);

    /* A declared option, already checked against its type. NULL when unset with no default. */
    const mf_node *(*option)(mf_context *ctx, const char *name);
    /* Reads a YAML file into the call's memory. Fails with MF_BAD_CONFIG, naming file and line. */
    mf_status (*yaml_load)(mf_context *ctx, const char *path, const mf_node **root);

    /* A table among the component's needs, or NULL. Tables made in `prepare` are open to all. */
    const mf_table *(*table_find)(mf_context *ctx, const char *name);
    /* For a component that needs "*": the tables of its stage by name, then NULL. */
    const mf_table *(*table_at)(mf_context *ctx, size_t index);
    /* The call's own table of that name, made on first use: empty or, with MF_TABLE_EXTENDS, as
     * long as its base. It is published when the call succeeds. When several components publish
     * one name, their rows are joined in pipeline order and columns are matched by name. */
    mf_table *(*table_create)(mf_context *ctx, const mf_table_decl *decl);
    /* Adds a column of nulls and returns its index. `columns` may move. */
    size_t (*table_add_column)(mf_context *ctx, mf_table *table, const mf_column_decl *decl);
    /* New rows are null, and growing by one costs constant time. The cell arrays may move. */
    void (*table_resize)(mf_context *ctx, mf_table *table, size_t row_count);

    /* The file appears under its name when the whole run succeeds. A failure to open or write it
     * is remembered and fails the call, so writers need not check. Writes are not buffered. */
    mf_file *(*file_open)(mf_context *ctx, const mf_file_spec *spec);
    mf_status (*file_write)(mf_context *ctx, mf_file *file, const void *data, size_t size_bytes);

    /* Cross stage: read this source again and run the revisit-stage components on it. */
    void (*revisit)(mf_context *ctx, size_t source_index);
};

#endif
