#include <math.h>
#include <moeflow/sdk/draft/student.h>

double mf_student_t95(double degrees)
{
    static const double FIRST[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365};
    const size_t listed_count = MF_COUNT_OF(FIRST);
    const double n = fmax(degrees, 1);
    /* The Cornish-Fisher series in 1/n. */
    if (n >= (double)listed_count)
        return 1.959964 + (2.372272 + (2.822499 + (2.555850 + 1.589534 / n) / n) / n) / n;
    const size_t whole = (size_t)n;
    return FIRST[whole - 1] * pow(FIRST[whole] / FIRST[whole - 1], n - (double)whole);
}
