/* What most plugins need of the SDK. Further headers are included by name, from moeflow/sdk/:
 *
 *   general/    tables, text, numbers and findings; readers of CSV, JSON, SQLite and streams
 *   timeline/   spans, tracks, device tasks and phases: filling and reading them
 *   report/     describing sections and workbooks, and what emitters need to render them
 *   vendor/     the files and tables of particular profilers
 *   draft/      not promised: these may change in any version
 *
 * The headers beside those folders only forward to them. */
#ifndef MOEFLOW_SDK_H
#define MOEFLOW_SDK_H

#include <moeflow/sdk/general/call.h>
#include <moeflow/sdk/general/findings.h>
#include <moeflow/sdk/general/group.h>
#include <moeflow/sdk/general/intervals.h>
#include <moeflow/sdk/general/node.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/parallel.h>
#include <moeflow/sdk/general/path.h>
#include <moeflow/sdk/general/sort.h>
#include <moeflow/sdk/general/tables.h>
#include <moeflow/sdk/general/text.h>
#include <moeflow/sdk/report/report.h>

#endif
