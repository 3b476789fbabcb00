/* The members of communication.json and communication_matrix.json. */
#ifndef MOEFLOW_COMM_FILES_JSON_FILES_H
#define MOEFLOW_COMM_FILES_JSON_FILES_H

#include "figures.h"

/* Each writes `"key": {...}`. */
void put_times_member(mf_buffer *out, const char *key, const op_times *op);
void put_matrix_member(mf_buffer *out, const char *key, const op_matrix *op);

#endif
