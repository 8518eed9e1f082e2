/* Kiln: n-dimensional arrays for C, on OpenCL devices and a native SIMD CPU path. */
#ifndef KILN_KILN_H
#define KILN_KILN_H

#include <kiln/array.h>
#include <kiln/catalog.h>
#include <kiln/context.h>
#include <kiln/creation.h>
#include <kiln/elementwise.h>
#include <kiln/exchange.h>
#include <kiln/factor.h>
#include <kiln/features.h>
#include <kiln/fft.h>
#include <kiln/filter.h>
#include <kiln/image.h>
#include <kiln/indexing.h>
#include <kiln/kernel.h>
#include <kiln/linalg.h>
#include <kiln/manipulation.h>
#include <kiln/morphology.h>
#include <kiln/neural.h>
#include <kiln/plan.h>
#include <kiln/print.h>
#include <kiln/random.h>
#include <kiln/reduce.h>
#include <kiln/schedule.h>
#include <kiln/search.h>
#include <kiln/series.h>
#include <kiln/sort.h>
#include <kiln/tuning.h>
#include <kiln/types.h>
#include <kiln/view.h>
#include <kiln/warp.h>

#endif
