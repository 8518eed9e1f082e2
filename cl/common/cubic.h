/* Template: Keys's cubic convolution with a = -3/4, as in OpenCV and PyTorch. REAL, BLEND and
 * MULTIPLY_ADD are as in blend.h. */

/* Of pixels -1, 0, 1 and 2, for a position t from 0 to 1. */
INLINE void BLEND(cubic_weights)(REAL *weights, REAL t) {
    REAL u = 1 - t, outer = -0.75F * t * u;
    weights[0] = outer * u;
    weights[1] = (1.25F * t - 2.25F) * t * t + 1;
    weights[2] = (1.25F * u - 2.25F) * u * u + 1;
    weights[3] = outer * t;
}

INLINE REAL BLEND(cubic)(const REAL *weights, REAL a, REAL b, REAL c, REAL d) {
    return MULTIPLY_ADD(weights[1], b,
                        MULTIPLY_ADD(weights[2], c, MULTIPLY_ADD(weights[0], a, weights[3] * d)));
}
