#ifndef MOEFLOW_RANKS_CLUSTER_H
#define MOEFLOW_RANKS_CLUSTER_H

#include <moeflow/plugin.h>

extern const mf_component cluster_input;

#endif
