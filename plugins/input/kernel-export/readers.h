/* The formats of this input. Each reader adds its launches to the writer. */
#ifndef KERNEL_EXPORT_READERS_H
#define KERNEL_EXPORT_READERS_H

#include <moeflow/sdk/vendor/kernel_launches.h>

/* The console text of ncu and mcu. */
bool is_kernel_line(const char *line);
mf_status read_console_text(mf_launch_writer *writer, const char *path);

/* The CSV pages of ncu and mcu. */
bool is_gpu_csv_header(const char *line);
mf_status read_gpu_csv(mf_launch_writer *writer, const char *path);

/* The output of `msprof op`: the folder of one launch, or an OPPROF folder of many. */
bool is_op_folder(mf_context *ctx, const char *folder);
bool is_op_file_name(const char *name);
mf_status read_op_folder(mf_launch_writer *writer, const char *folder);

#endif
