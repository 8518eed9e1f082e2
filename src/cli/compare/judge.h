/* Ratios, verdicts and means, of each column against one baseline. */
#ifndef SRC_CLI_COMPARE_JUDGE_H
#define SRC_CLI_COMPARE_JUDGE_H

#include "src/cli/compare/results.h"
#include <stdio.h>

typedef enum verdict { NO_VERDICT, SAME, FASTER, SLOWER, BROKEN, UNLIKE, VERDICT_COUNT } verdict;
extern const char *const verdict_names[VERDICT_COUNT];

typedef struct judgement {
    verdict verdict;
    double ratio;     /* the baseline's time over this one's, or 0 */
    const char *note; /* why it is not comparable */
} judgement;

enum { MOST_FAMILIES = 256 };

typedef struct comparison {
    const results *all;
    const column *baseline;
    double threshold; /* the least difference that counts, as a fraction */
    int family_count;
    const char *families[MOST_FAMILIES];
} comparison;

typedef struct tally {
    int counts[VERDICT_COUNT];
    int compared;
    double mean; /* geometric, of the ratios that were compared; or 0 */
} tally;

comparison comparison_of(const results *all, const column *baseline, double threshold);

const char *family_of(const result_row *self);
judgement judge(const comparison *self, const column *other, int number);

/* Over one family, or with NULL over all. */
tally tally_of(const comparison *self, const column *other, const char *family);

void print_comparison(const comparison *self);

/* These report their errors. */
bool write_comparison_csv(const comparison *self, const char *path);
bool write_comparison_page(const comparison *self, const char *path);

/* Embedded files, each ending with a zero byte. */
extern const char page_template[], geforce_results[];

#endif
