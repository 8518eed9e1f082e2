/* The tile and work-group sizes of an OpenCL device's kernels. `kiln tune` searches them. A context
 * starts with those that were saved for the device, or else with its vendor's defaults. */
#ifndef KILN_TUNING_H
#define KILN_TUNING_H

#include <kiln/context.h>

typedef struct kiln_tunable {
    const char *name;
    const char *row; /* of `kiln bench`, which times it */
    int value, default_value;
    int choice_count;
    const int *choices;
    uint64_t reserved[4];
} kiln_tunable;

/* Devices are numbered as for kiln_describe_device, and parameters from 0.
 * Errors: no such device, or a number past its last parameter. The CPU path has none. */
KILN_API kiln_status kiln_describe_tunable(kiln_context *context, int index, int number,
                                           kiln_tunable *info);

/* No work may be running on the device, and its recorded plans must be recorded again. Float sums
 * may then round differently. Errors: no such parameter; a value that is not a choice or the
 * default. */
KILN_API kiln_status kiln_set_tunable(kiln_context *context, int index, const char *name,
                                      int value);

/* Saves the device's values for later contexts. `path`, if not NULL, gets the file's name, which
 * lasts as long as the context. Errors: no cache directory; a file that cannot be written. */
KILN_API kiln_status kiln_save_tuning(kiln_context *context, int index, const char **path);

#endif
