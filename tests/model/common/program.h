/* What the model programs share: flags, memory and files. Each function ends the program when it
 * fails. */
#ifndef MOEFLOW_MODEL_PROGRAM_H
#define MOEFLOW_MODEL_PROGRAM_H

#include <moeflow/sdk/general/call.h>
#include <stdio.h>

enum exit_code { EXIT_IO = 1, EXIT_USAGE = 2, EXIT_IMPOSSIBLE = 3 };

__attribute__((noreturn)) void die(enum exit_code code, const char *format, ...) MF_PRINTF(2, 3);
MF_NONNULL_RESULT void *allocate_zeroed(size_t count, size_t item_size_bytes);

/* A flag, or a key in a flag's value, and where its value goes. Set one of the four targets. */
typedef struct flag {
    const char *name; /* NULL ends a list */
    const char *help;
    int *integer; /* with `choices`, the position of the chosen word */
    double *real; /* "15%" reads as 0.15 */
    const char **text;
    bool *present; /* the flag takes no value */
    double min, max;
    const char *choices; /* separated by '|' */
    /* In place of a target, for a flag that may be repeated. */
    void (*add)(void *user, char *value);
    void *user;
} flag;

/* Reads `--name value` and `--name=value`, and answers `--help`. */
void flags_parse(const flag *flags, const char *summary, int argc, char **argv);
/* Reads one `name=value`. */
void flags_assign(const flag *flags, char *assignment);
/* The position of `word` among the '|'-separated choices. */
int flags_choose(const char *name, const char *choices, const char *word);

/* Creates the file, and the folders above it. */
MF_NONNULL_RESULT FILE *output_open(const char *path_format, ...) MF_PRINTF(1, 2);
void output_close(FILE *file);

/* Numbers as text for one printf call, by value. */
typedef struct number_text {
    char text[40];
} number_text;
number_text microseconds_text(int64_t time_ns); /* always three decimals */
number_text real_text(double value);            /* the shortest that reads back */

#endif
