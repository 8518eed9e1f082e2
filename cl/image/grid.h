/* The argument that tells an image kernel where its pixels and its tiles are. A group makes one
 * tile of the output, and each of its items ITEM_COLUMNS adjacent columns of ITEM_ROWS rows. A
 * column is an element, or a pixel in warps, colour conversions and the bilateral filter. Groups
 * and items are numbered along one dimension, since a device may have no other. */
#ifndef CL_IMAGE_GRID_H
#define CL_IMAGE_GRID_H

#include "cl/common/types.h"

typedef struct image_grid {
    i64 input_offset, batch_stride, row_stride, output_offset;
    i32 height, width, channels, border; /* of the input */
    i32 output_rows, output_columns;
    i32 items_across, items_down; /* in a group */
    u32 tiles_across, tiles_down; /* in an image */
} image_grid;

/* A filter's window, which passes through local memory in pieces. */
typedef struct image_window {
    i32 rows, columns, anchor_row, anchor_column;
    i32 piece_rows, piece_columns;
    i32 pitch, plane; /* between the local tile's rows, and between its planes */
} image_window;

#endif
