/* What happened in a run, besides its tables. It is a table itself, so it travels in partials. */
#ifndef CORE_HOST_JOURNAL_H
#define CORE_HOST_JOURNAL_H

#include "host/table.h"

#define JOURNAL_TABLE ".journal"
#define NO_SOURCE (-1)

/* Stored in partials: the values never change. */
typedef enum entry_kind {
    ENTRY_WARNING = 1,
    ENTRY_NOTE = 2,
    ENTRY_RAN = 3,
    ENTRY_SKIPPED = 4, /* text: the reason */
    ENTRY_FILE = 5,    /* text: its name; detail: where it is staged, if here; value: its flags */
    ENTRY_REVISIT = 6, /* value: the source asked for */
    ENTRY_SOURCE_FAILED = 7, /* text: the causes, a line each; detail: the hint; value: status */
    ENTRY_GATE_FAILED = 8,
    ENTRY_PROCESS_FAILED = 9, /* as ENTRY_SOURCE_FAILED, in a reply to the leading process */
    ENTRY_OUTPUT_FAILED = 10  /* the same; no fault of the source, so it ends the run */
} entry_kind;

typedef struct journal_entry {
    entry_kind kind;
    int64_t step;   /* its index in the pipeline */
    int64_t source; /* or NO_SOURCE */
    int64_t value;
    const char *text, *detail;
} journal_entry;

mf_table *journal_create(void);
void journal_add(mf_table *journal, const journal_entry *entry);
journal_entry journal_at(const mf_table *journal, size_t row);
void journal_add_all(mf_table *journal, const mf_table *from);
void journal_add_kind(mf_table *journal, const mf_table *from, entry_kind kind);
void journal_set_detail(mf_table *journal, size_t row, const char *detail);
/* Whether a table that was read from a file has the columns of a journal. */
bool journal_is_valid(const mf_table *table);
size_t journal_count(const mf_table *journal, entry_kind kind);

#endif
