/* The CSV files of a result folder that are too long for its table file, such as kernels.csv. */
#ifndef SQL_STORED_FILES_H
#define SQL_STORED_FILES_H

#include <moeflow/sdk/general/text.h>

/* Their names without ".csv". None unless the call's source is a result folder. */
mf_texts stored_files_list(mf_context *ctx);
/* From its header: microseconds for a name that ends in _us, else text. No columns when the file
 * cannot be read. */
mf_table_decl stored_file_shape(mf_context *ctx, const char *name);
/* `rows` has some of the file's columns. */
mf_status stored_file_fill(mf_context *ctx, const char *name, mf_table *rows);

#endif
