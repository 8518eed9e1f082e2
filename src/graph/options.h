/* Merges a caller's options with the environment and the defaults. */
#ifndef SRC_GRAPH_OPTIONS_H
#define SRC_GRAPH_OPTIONS_H

#include <kiln/context.h>

/* The result owns its strings, also after a failure. A NULL cache directory means none. */
kiln_status options_resolve(const kiln_options *given, kiln_options *result);
void options_free(kiln_options *options);

/* Parses a whole decimal number in [low, high]. */
bool parse_integer(const char *text, int64_t low, int64_t high, int64_t *result);

/* Words are parted by commas or spaces, and have any letter case. */
bool list_has_word(const char *list, const char *word);

#endif
