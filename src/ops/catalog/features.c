#include "src/ops/catalog.h"
#include <kiln/features.h>

static const kiln_parameter_info fast_parameters[] = {
    PARAMETER("threshold", REAL, "20"),
    PARAMETER("arc", INTEGER, "9"),
    PARAMETER("suppress", FLAG, "true"),
    PARAMETER("max_points", INTEGER, "1000"),
};
static const kiln_parameter_info orb_parameters[] = {
    PARAMETER("max_points", INTEGER, "500"), PARAMETER("white", REAL, "255"),
    PARAMETER("threshold", REAL, "0"),       PARAMETER("scale_step", REAL, "1.2"),
    PARAMETER("levels", INTEGER, "8"),
};

#define ROWS(PLAIN, WITH, GENERAL)                                                                 \
    GENERAL(                                                                                       \
        fast, 1, 1, 3, "FAST corners: points, scores and their count", LIST(fast_parameters),      \
        kiln_fast(s, a[0], p[0].real, AS_INT(p[1]), p[2].integer, p[3].integer, r, r + 1, r + 2))  \
    GENERAL(orb, 1, 1, 3,                                                                          \
            "ORB points, descriptors and their count; threshold 0 is 20/255 of white",             \
            LIST(orb_parameters),                                                                  \
            kiln_orb(s, a[0], p[0].integer,                                                        \
                     &(kiln_orb_options){p[1].real, p[2].real, p[3].real, AS_INT(p[4])}, r, r + 1, \
                     r + 2))                                                                       \
    GENERAL(match_hamming, 2, 4, 2,                                                                \
            "indices and distances of each query's two nearest candidates", NO_LIST,               \
            kiln_match_hamming(s, a[0], a[1], a[2], a[3], r, r + 1))

CATALOG(features, ROWS)
