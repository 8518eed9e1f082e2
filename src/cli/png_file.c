/* PNG files as H x W or H x W x C arrays of u8 or u16. Sample values are kept as they are stored,
 * with no gamma correction. Palettes and transparent colours become RGB and alpha channels. */
#include "src/cli/png_file.h"

#include "src/cli/command.h"
#include "src/cli/files.h"
#include <png.h>
#include <string.h>

/* Deflate shrinks data by at most this much, so a file that claims more pixels is damaged. */
enum { MOST_DEFLATION = 1032 };

typedef struct png_source {
    const char *next;
    size_t left;
} png_source;

static void on_error(png_structp png, const char *message) {
    complain("%s: %s", (const char *)png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) { (void)png, (void)message; }

static void read_bytes(png_structp png, png_bytep target, size_t bytes) {
    png_source *source = png_get_io_ptr(png);
    if (bytes > source->left) png_error(png, "the file is cut short");
    memcpy(target, source->next, bytes);
    source->next += bytes;
    source->left -= bytes;
}

static bool decode(png_structp png, png_infop info, png_source *source, host_array *array) {
    if (setjmp(png_jmpbuf(png))) return false;
    png_set_read_fn(png, source, read_bytes);
    png_read_info(png, info);
    size_t height = png_get_image_height(png, info);
    if (height * png_get_rowbytes(png, info) / MOST_DEFLATION > source->left)
        png_error(png, "the file is cut short");
    png_set_expand(png);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    int channels = png_get_channels(png, info);
    size_t row_bytes = png_get_rowbytes(png, info);
    array->form = (kiln_array_info){
        .dtype = png_get_bit_depth(png, info) == 16 ? KILN_U16 : KILN_U8,
        .rank = channels == 1 ? 2 : 3,
        .shape = {(int64_t)height, png_get_image_width(png, info), channels},
        .bytes = height * row_bytes,
    };
    if (!(array->data = allocate_large(array->form.bytes))) return false;
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < height; row++)
            png_read_row(png, (png_bytep)array->data + row * row_bytes, NULL);
    png_read_end(png, NULL);
    return true;
}

bool png_file_read(const char *path, const char *file, size_t bytes, host_array *array) {
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, (void *)path, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool decoded =
        info ? decode(png, info, &(png_source){file, bytes}, array) : complain("out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return decoded;
}

static bool encode(png_structp png, png_infop info, FILE *out, const host_array *array) {
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png))) return false;
    png_init_io(png, out);
    png_set_IHDR(png, info, array->form.shape[1], array->form.shape[0],
                 8 * (int)kiln_dtype_size(array->form.dtype),
                 colour_types[array->form.rank == 2 ? 0 : array->form.shape[2] - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* Compression is most of a run's time, so it is the lightest. */
    png_set_filter(png, 0, PNG_FILTER_SUB);
    png_set_compression_level(png, 1);
    png_write_info(png, info);
    png_set_swap(png);
    for (int64_t row = 0; row < array->form.shape[0]; row++)
        png_write_row(png,
                      (png_bytep)array->data + row * (array->form.bytes / array->form.shape[0]));
    png_write_end(png, NULL);
    return true;
}

bool png_file_write(FILE *out, const host_array *array) {
    if (array->form.dtype != KILN_U8 && array->form.dtype != KILN_U16)
        return complain(
            "PNG holds u8 or u16, not %s: write .npy, and convert that with `kiln run cast`",
            kiln_dtype_name(array->form.dtype));
    if (array->form.rank < 2 || array->form.rank > 3 ||
        (array->form.rank == 3 && array->form.shape[2] > 4) || array->form.bytes == 0 ||
        array->form.shape[0] > PNG_USER_HEIGHT_MAX || array->form.shape[1] > PNG_USER_WIDTH_MAX)
        return complain("PNG holds H x W or H x W x C, with 1 to 4 channels and sides from 1 to %d",
                        PNG_USER_WIDTH_MAX);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, "cannot write the PNG file",
                                              on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool encoded = info ? encode(png, info, out, array) : complain("out of memory");
    png_destroy_write_struct(&png, &info);
    return encoded;
}
