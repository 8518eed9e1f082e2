/* Finding points in images, describing them and matching them.
 *
 * An image is grey: H x W, H x W x 1 or N x H x W x 1, of any real type, with any strides. A batch
 * puts an axis of N before each result's shape. A detector gives `max_points` rows, best first,
 * and an i64 `count` of those that are in use; the rest are zero. Results are the same, bit for
 * bit, on every backend and run. Any result pointer may be NULL. Errors of both detectors: another
 * rank, type or number of channels; over 2^31 pixels in one image; `max_points` outside
 * [0, KILN_MAX_POINTS]; a negative or NaN threshold. */
#ifndef KILN_FEATURES_H
#define KILN_FEATURES_H

#include <kiln/image.h>

#define KILN_MAX_POINTS (INT64_C(1) << 30)
#define KILN_MAX_ORB_LEVELS 16
#define KILN_ORB_DESCRIPTOR_BYTES 32
#define KILN_MAX_DESCRIPTOR_BYTES 1024

/* FAST corners: pixels with `arc` adjacent ones, on the ring of 16 at radius 3, that are all
 * brighter or all darker by more than `threshold`. The score is the least difference on the best
 * arc. `suppress` keeps only corners that score more than all 8 neighbours. Equal scores are in
 * row-major order. `points` is max_points x 2 of i32, as (x, y), and `scores` is f32.
 * Types other than u8 are converted to f32, where a pixel is no corner unless it and its ring have
 * a finite sum. Errors: an arc outside [9, 16]. */
KILN_API void kiln_fast(kiln_scope *scope, kiln_array image, double threshold, int arc,
                        bool suppress, int64_t max_points, kiln_array *points, kiln_array *scores,
                        kiln_array *count);

/* A zero field takes its default. */
typedef struct kiln_orb_options {
    double white;      /* the image's value for full brightness: 255 */
    double threshold;  /* of FAST, in the image's units: 20/255 of white */
    double scale_step; /* from one level of the pyramid to the next; over 1, and up to 2: 1.2 */
    int levels;        /* up to KILN_MAX_ORB_LEVELS: 8 */
    uint64_t reserved[8];
} kiln_orb_options;

/* The columns of ORB's points. */
typedef enum kiln_orb_column {
    KILN_ORB_X, /* in the image, whose pixels' centres are whole numbers */
    KILN_ORB_Y,
    KILN_ORB_ANGLE, /* in radians from -pi to pi, turning from the x axis to the y axis */
    KILN_ORB_SCALE, /* the width of a pixel of the point's level */
    KILN_ORB_SCORE, /* the Harris response */
    KILN_ORB_COLUMNS
} kiln_orb_column;

/* ORB: oriented corners from a pyramid, with descriptors that survive rotation and scaling.
 * It works in 8 bits: values from 0 to white are rounded to [0, 255], others saturate, and NaN is
 * 0. `points` is max_points x KILN_ORB_COLUMNS of f32, and `descriptors` max_points x
 * KILN_ORB_DESCRIPTOR_BYTES of u8, which do not match another library's. Points lie 16 pixels or
 * more inside their level. `options` may be NULL. Errors: an option outside its range. */
KILN_API void kiln_orb(kiln_scope *scope, kiln_array image, int64_t max_points,
                       const kiln_orb_options *options, kiln_array *points, kiln_array *descriptors,
                       kiln_array *count);

/* For each of M x B queries, the nearest and second nearest of K x B candidates, by the number of
 * bits that differ. Both are u8, and either may be a batch with one more axis. `indices` is M x 2
 * of i64 and `distances` M x 2 of i32; of equal distances the lower index comes first. A missing
 * match has index -1 and distance INT32_MAX.
 * The counts are optional (KILN_NO_ARRAY) integers, one in all or one for each of a batch, as the
 * detectors give them. Rows from the count on match nothing.
 * Errors: another type or rank; B that differs or is outside [1, KILN_MAX_DESCRIPTOR_BYTES];
 * batches that do not broadcast. */
KILN_API void kiln_match_hamming(kiln_scope *scope, kiln_array queries, kiln_array candidates,
                                 kiln_array query_count, kiln_array candidate_count,
                                 kiln_array *indices, kiln_array *distances);

#endif
