#include "program.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <moeflow/sdk/general/number.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void die(enum exit_code code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    _Exit((int)code);
}

void *allocate_zeroed(size_t count, size_t item_size_bytes)
{
    void *block = calloc(count, item_size_bytes);
    if (!block)
        die(EXIT_IO, "out of memory");
    return block;
}

int flags_choose(const char *name, const char *choices, const char *word)
{
    const char *choice = choices;
    for (int position = 0; *choice; position++) {
        const size_t size_bytes = strcspn(choice, "|");
        if (size_bytes == strlen(word) && strncmp(choice, word, size_bytes) == 0)
            return position;
        choice += size_bytes + (choice[size_bytes] == '|');
    }
    die(EXIT_USAGE, "%s is one of %s, not \"%s\"", name, choices, word);
}

static double parse_number(const flag *target, const char *value)
{
    const size_t size_bytes = strlen(value);
    const bool is_percent = size_bytes > 0 && value[size_bytes - 1] == '%';
    double number = 0;
    const bool is_number = mf_parse_real(value, size_bytes - is_percent, &number);
    number /= is_percent ? 100 : 1;
    if (!is_number || number < target->min || number > target->max ||
        (target->integer && number != (int)number))
        die(EXIT_USAGE, "%s is a %snumber from %.10g to %.10g, not \"%s\"", target->name,
            target->integer ? "whole " : "", target->min, target->max, value);
    return number;
}

static void store(const flag *target, char *value)
{
    if (target->present && value)
        die(EXIT_USAGE, "%s takes no value", target->name);
    if (target->present)
        *target->present = true;
    else if (!value)
        die(EXIT_USAGE, "%s needs a value", target->name);
    else if (target->add)
        target->add(target->user, value);
    else if (target->text)
        *target->text = value;
    else if (target->real)
        *target->real = parse_number(target, value);
    else if (target->choices)
        *target->integer = flags_choose(target->name, target->choices, value);
    else
        *target->integer = (int)parse_number(target, value);
}

/* Cuts `name=value` in two. `*value` is NULL without an equals sign. */
static const flag *find(const flag *flags, char *assignment, char **value)
{
    *value = assignment;
    const char *name = strsep(value, "=");
    for (; flags->name; flags++)
        if (strcmp(flags->name, name) == 0)
            return flags;
    die(EXIT_USAGE, "\"%s\" is unknown; see --help", name);
}

void flags_assign(const flag *flags, char *assignment)
{
    char *value = NULL;
    const flag *target = find(flags, assignment, &value);
    store(target, value);
}

static void print_help(const flag *flags, const char *summary)
{
    printf("%s\n\n", summary);
    for (; flags->name; flags++) {
        printf("  %-16s %s", flags->name, flags->help);
        if (flags->choices)
            printf(" (%s)", flags->choices);
        else if (flags->integer)
            printf(" (%.0f to %.0f; default %d)", flags->min, flags->max, *flags->integer);
        putchar('\n');
    }
}

void flags_parse(const flag *flags, const char *summary, int argc, char **argv)
{
    for (int index = 1; index < argc; index++) {
        if (strcmp(argv[index], "--help") == 0) {
            print_help(flags, summary);
            exit(0);
        }
        char *value = NULL;
        const flag *target = find(flags, argv[index], &value);
        store(target, value || target->present ? value : argv[++index]);
    }
}

FILE *output_open(const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list args;
    va_start(args, path_format);
    const int size_bytes = vsnprintf(path, sizeof path, path_format, args);
    va_end(args);
    if (size_bytes <= 0 || size_bytes >= PATH_MAX)
        die(EXIT_USAGE, "the output path is empty or too long");

    /* A folder that cannot be made shows in the failure of `fopen`. */
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    FILE *file = fopen(path, "wb");
    if (!file)
        die(EXIT_IO, "cannot create %s: %s", path, strerror(errno));
    return file;
}

void output_close(FILE *file)
{
    if (ferror(file) || fclose(file) != 0)
        die(EXIT_IO, "cannot write the output: %s", strerror(errno));
}

number_text microseconds_text(int64_t time_ns)
{
    number_text number = {{0}};
    snprintf(number.text, sizeof number.text, "%s%" PRId64 ".%03" PRId64, time_ns < 0 ? "-" : "",
             imaxabs(time_ns) / 1000, imaxabs(time_ns) % 1000);
    return number;
}

number_text real_text(double value)
{
    number_text number = {{0}};
    mf_write_real(number.text, value);
    return number;
}
