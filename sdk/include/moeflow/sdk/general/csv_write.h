/* Tables as CSV: UTF-8, CRLF, and a header even when there is no row. */
#ifndef MOEFLOW_SDK_CSV_WRITE_H
#define MOEFLOW_SDK_CSV_WRITE_H

#include <moeflow/sdk/general/text.h>

MF_BEGIN_DECLS

/* Numbers are exact, null is an empty field, and hidden columns are left out. */
void mf_put_table_csv(mf_buffer *buffer, const mf_table *table);

MF_END_DECLS

#endif
