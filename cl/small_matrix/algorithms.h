/* Every algorithm, as small_NAME(group, rows, columns) for the task of that name. */
#include "cl/small_matrix/steps.h"

#include "cl/small_matrix/cholesky.h"
#include "cl/small_matrix/lu.h"
#include "cl/small_matrix/qr.h"
#include "cl/small_matrix/solve.h"

#include "cl/small_matrix/band.h"
#include "cl/small_matrix/eigh.h"
#include "cl/small_matrix/svd.h"
