/* Student's t distribution. */
#ifndef MOEFLOW_SDK_DRAFT_STUDENT_H
#define MOEFLOW_SDK_DRAFT_STUDENT_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* The factor of a two-sided 95 % interval, right to 0.001 at whole degrees of freedom. They may be
 * fractional, as in Welch's test; fewer than one count as one. */
double mf_student_t95(double degrees);

MF_END_DECLS

#endif
