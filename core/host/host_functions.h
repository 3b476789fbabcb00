#ifndef CORE_HOST_HOST_FUNCTIONS_H
#define CORE_HOST_HOST_FUNCTIONS_H

#include <moeflow/host.h>

/* The function table that every context points to. */
extern const mf_host host_functions;

#endif
