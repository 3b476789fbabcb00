/* Output files before they have their names.
 *
 * Each is written under a temporary name beside its destination, so that a rename puts it in place.
 * A link to it in the run's scratch folder lets the supervisor remove it however the run ends. */
#ifndef CORE_HOST_STAGING_H
#define CORE_HOST_STAGING_H

#include <moeflow/sdk/general/call.h>

/* Which of its files a process hands to another one, inside its partials. */
typedef enum file_travel {
    TRAVEL_NONE,
    TRAVEL_SHARED, /* all but the whole files at paths of the user's, which stay with the source */
    TRAVEL_ALL
} file_travel;

typedef struct staging {
    const char *scratch_dir;
    const char *output_dir;
    const char *name_prefix; /* of this run's temporary names: tells the machine and the process */
    file_travel travel;
} staging;

mf_status staging_create(mf_context *ctx, const char *output_dir, staging *area);
/* Removes every staged file, the folders made for them that are still empty, and the scratch. */
void staging_destroy(const staging *area);
/* Removes from `folder` what killed runs on this machine have left. */
void staging_sweep(mf_context *ctx, const char *folder);
/* Fails when files could not be written in `folder`, which need not exist. */
mf_status staging_check_folder(mf_context *ctx, const char *folder);
bool staging_travels(const staging *area, uint32_t flags);
/* A new temporary name for a file that is bound for `destination`, with its folders made. NULL,
 * with `errno` set, on failure. */
const char *staging_temporary(mf_context *ctx, const staging *area, const char *destination,
                              uint32_t flags);
/* A new name in the scratch folder. */
const char *staging_scratch_path(mf_context *ctx, const staging *area);
/* Where a file of that name and flags ends up. */
const char *staging_destination(mf_context *ctx, const staging *area, const char *name,
                                uint32_t flags);
/* The file that a link at a path of the user's points to, or else `destination`. */
const char *staging_target(mf_context *ctx, const char *destination, uint32_t flags);
/* With an `area`, those that stay empty go with it. False, with `errno` set, on failure. */
bool make_folders(mf_context *ctx, const staging *area, const char *folder);
/* Whether a file of the output folder may have this name. */
bool is_plain_file_name(const char *name);

/* A failure is remembered, and reported by `staged_file_close`. */
mf_file *staged_file_open(mf_context *ctx, const staging *area, const mf_file_spec *spec);
bool staged_file_write(mf_file *file, const void *data, size_t size_bytes);
/* A file that is kept gets an ENTRY_FILE in the call's journal. */
mf_status staged_file_close(mf_context *ctx, mf_file *file, bool is_kept);

/* With several sources a part is a file of its own: this, the three texts, then its content. */
typedef struct part_preamble {
    uint64_t header_bytes, separator_bytes, footer_bytes;
} part_preamble;

#endif
