/* Kiln: n-dimensional arrays for C, on OpenCL devices and a native SIMD CPU path. */
#ifndef KILN_KILN_H
#define KILN_KILN_H

#include <kiln/array.h>
#include <kiln/catalog.h>
#include <kiln/context.h>
#include <kiln/elementwise.h>
#include <kiln/image.h>
#include <kiln/linalg.h>
#include <kiln/reduce.h>
#include <kiln/sort.h>
#include <kiln/types.h>
#include <kiln/view.h>

#endif
