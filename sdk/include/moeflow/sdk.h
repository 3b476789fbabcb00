/* The general part of the SDK. Readers and timeline analyzers include their further headers from
 * moeflow/sdk/ by name. */
#ifndef MOEFLOW_SDK_H
#define MOEFLOW_SDK_H

#include <moeflow/sdk/call.h>
#include <moeflow/sdk/findings.h>
#include <moeflow/sdk/group.h>
#include <moeflow/sdk/intervals.h>
#include <moeflow/sdk/node.h>
#include <moeflow/sdk/number.h>
#include <moeflow/sdk/parallel.h>
#include <moeflow/sdk/path.h>
#include <moeflow/sdk/report.h>
#include <moeflow/sdk/sort.h>
#include <moeflow/sdk/tables.h>
#include <moeflow/sdk/text.h>

#endif
