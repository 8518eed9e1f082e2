/* What the files of this family share. */
#ifndef BENCH_SERIES_PARTS_H
#define BENCH_SERIES_PARTS_H

void add_published_series_rows(void);
void add_series_sweep(void);

#endif
