/* Values shared by the host and its plugins.
 *
 * A struct that starts with `struct_size` may grow at its end: check the size before reading a
 * later field. Every other struct is frozen. Enumerations only gain values. */
#ifndef MOEFLOW_TYPES_H
#define MOEFLOW_TYPES_H

#include <stddef.h>
#include <stdint.h>

#define MF_ABI_VERSION 1

typedef enum mf_status {
    MF_OK = 0,
    MF_FAILED = 1,         /* bad input or a failed operation; the causes say which */
    MF_BAD_CONFIG = 2,     /* a wrong option, pipeline or profile */
    MF_NOT_APPLICABLE = 3, /* nothing to do for this input; the last cause is the reason */
    MF_GATE_FAILED = 4     /* the work is done and kept, but a check the user asked for failed */
} mf_status;

/* An interned UTF-8 string. Equal text has equal ids within one process. The order of ids means
 * nothing and differs between runs. */
typedef uint32_t mf_str;

/* Null cells. A null real is NaN. */
#define MF_NULL_STR ((mf_str)0)
#define MF_NULL_INT INT64_MIN

typedef enum mf_node_kind {
    MF_NODE_NULL = 0,
    MF_NODE_SCALAR = 1,
    MF_NODE_LIST = 2,
    MF_NODE_MAP = 3
} mf_node_kind;

/* A YAML value, with aliases and merge keys resolved. Maps keep the order of the file. */
typedef struct mf_node {
    mf_node_kind kind;
    uint32_t line;    /* from 1; 0 for a value from the command line or a default */
    uint32_t column;  /* from 1 */
    const char *file; /* or the flag that gave the value */
    const char *key;  /* in the enclosing map, else NULL */
    const char *text; /* of a scalar, else NULL */
    size_t count;     /* of items */
    const struct mf_node *items;
} mf_node;

#endif
