/* Fourier transforms over the last axes, and convolutions large enough to use them. */
#include "bench/rows.h"
#include "bench/core/checks.h"
#include "bench/fft/sweep.h"

#include <float.h>
#include <kiln/kiln.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The opposite transform of one item of the batch, at one point. */
typedef struct way_back {
    const sample_array *output;
    int64_t point[KILN_MAX_RANK], lengths[KILN_MAX_RANK];
    int sign;
    bool halved; /* the output's last axis stands for its mirror image too */
} way_back;

static long double complex sum_back(const way_back *self, int axis, int64_t index) {
    const sample_array *output = self->output;
    if (axis == output->rank) return sample_get_complex(output, index);
    const int64_t length = self->lengths[axis], size = output->shape[axis];
    long double complex root = cexpl(self->sign * 2 * M_PIl * I * self->point[axis] / length);
    long double complex total = 0;
    for (int64_t k = size - 1; k >= 0; k--) {
        bool twice = self->halved && axis == output->rank - 1 && k > 0 && 2 * k < length;
        total = total * root + (1 + twice) * sum_back(self, axis + 1, index * size + k);
    }
    return self->sign > 0 ? total / length : total;
}

/* Every output goes into one input, which is worked back from them. Inputs lie within 1 of 0. */
static int64_t check_transform(const row *self, const sample_array *input,
                               const sample_array *output) {
    const bool to_real = !strncmp(self->op, "ir", 2);
    const int first = output->rank - (strchr(self->op, 'n') ? 3 : strchr(self->op, '2') ? 2 : 1);
    const int64_t items = first ? output->shape[0] : 1;
    way_back back = {output, .sign = *self->op == 'i' ? -1 : 1, .halved = *self->op == 'r'};
    const bool single = output->dtype == KILN_F32 || output->dtype == KILN_C64;
    for (int64_t item = 0; item < items; item++) {
        int64_t index = item, drift = 0;
        for (int axis = first; axis < output->rank; axis++) {
            int64_t size = input->shape[axis], edge = to_real && axis == output->rank - 1;
            back.lengths[axis] = to_real ? output->shape[axis] : size;
            back.point[axis] = edge + (int64_t)(scramble(item * 3 + axis + 1) % (size - 2 * edge));
            index = index * size + back.point[axis];
            drift += size;
        }
        long double complex found = sum_back(&back, first, item);
        long double error =
            cabsl((back.halved ? creall(found) : found) - sample_get_complex(input, index));
        if (!(error <= 32 * (single ? FLT_EPSILON : DBL_EPSILON) + 8 * drift * LDBL_EPSILON))
            return (item + 1) * (sample_count(output) / items) - 1;
    }
    return -1;
}

typedef struct transform_row {
    const char *op;
    kiln_dtype dtype;
    const char *shape; /* of the input, with one batch axis at most */
} transform_row;

static void add_transforms(const char *group, const transform_row *rows, int count) {
    begin_group("fft", group);
    for (const transform_row *each = rows; each < rows + count; each++) {
        sample_array input = {each->dtype, .fill = &signed_fill};
        for (char *text = (char *)each->shape; *text; text += *text == 'x')
            input.shape[input.rank++] = strtoll(text, &text, 10);
        row *added = add_row(each->op, check_transform, 1, input, "FFT_%s_%s_%s", each->op,
                             kiln_dtype_name(each->dtype), each->shape);
        if (strchr(each->op, 'n')) set_text(added, "axes", "-3,-2,-1");
    }
}

#define ADD_TRANSFORMS(group, ...) \
    add_transforms(group, (transform_row[]){__VA_ARGS__}, COUNT(((transform_row[]){__VA_ARGS__})))

static void add_convolution(sample_array image, int side) {
    row *added =
        add_row("convolve", check_convolve, 2, image, "FFT_convolve_%s_%dx%d_%dx%d",
                kiln_dtype_name(image.dtype), (int)image.shape[0], (int)image.shape[1], side, side);
    added->inputs[1] = SAMPLE(image.dtype == KILN_F64 ? KILN_F64 : KILN_F32, taps, side, side);
    set_text(added, "border", "zero");
}

static void add_published_rows(void) {
    begin_group("arrayfire", "fft");
    for (kiln_dtype dtype = KILN_F32; dtype <= KILN_F64; dtype++) {
        const char *type = published_label(dtype);
        add_row("fft", check_transform, 1, SAMPLE(dtype, uniform, VECTOR), "FFT_1D_%s", type);
        add_row("fft2", check_transform, 1, SAMPLE(dtype, uniform, SIDE, SIDE), "FFT_2D_%s", type);
    }
}

void add_fft_rows(void) {
    add_published_rows();
    add_fft_sweep();
    const kiln_dtype f32 = KILN_F32, f64 = KILN_F64, c64 = KILN_C64, c128 = KILN_C128;
    ADD_TRANSFORMS("powers of two", {"fft", c64, "64"}, {"fft", c64, "1024"}, {"fft", c64, "16384"},
                   {"ifft", c64, "131072"}, {"fft", c64, "1048576"}, {"fft", c64, "16777216"},
                   {"fft", c128, "256"}, {"ifft", c128, "4096"}, {"fft", c128, "65536"},
                   {"fft", c128, "2097152"});
    ADD_TRANSFORMS("smooth lengths", {"fft", c64, "1000"}, {"fft", c64, "44100"},
                   {"fft", c64, "1000000"}, {"fft", c128, "2187"}, {"fft", c128, "30030"},
                   {"fft", c128, "604800"});
    ADD_TRANSFORMS("prime lengths", {"fft", c64, "1009"}, {"fft", c64, "65537"},
                   {"fft", c128, "10007"}, {"fft", c128, "1000003"}, {"rfft", f32, "100003"},
                   {"fft", c64, "4096x127"}, {"fft", c128, "8192x17"});
    ADD_TRANSFORMS("batches", {"fft", c64, "65536x8"}, {"fft", c64, "16384x64"},
                   {"fft", c64, "1024x1024"}, {"ifft", c64, "64x16384"}, {"fft", c64, "2000x360"},
                   {"fft", c128, "2048x256"}, {"fft", c128, "500x1000"});
    ADD_TRANSFORMS("real", {"rfft", f32, "4096"}, {"rfft", f32, "1048576"}, {"rfft", f64, "48000"},
                   {"irfft", f64, "524289"}, {"rfft", f32, "4000x400"}, {"rfft", f32, "1024x2048"},
                   {"irfft", f32, "4096x257"}, {"rfft", f64, "1000x945"});
    ADD_TRANSFORMS(
        "two axes", {"fft2", c64, "64x64"}, {"fft2", c64, "512x512"}, {"fft2", c64, "2048x2048"},
        {"ifft2", c128, "1000x1000"}, {"fft2", c64, "1024x32x32"}, {"fft2", c64, "509x509"},
        {"rfft2", f32, "1080x1920"}, {"irfft2", f32, "1024x513"}, {"rfft2", f64, "32x224x224"});
    ADD_TRANSFORMS("three axes", {"fftn", c64, "32x32x32"}, {"fftn", c64, "256x256x256"},
                   {"ifftn", c128, "100x100x100"}, {"rfftn", f32, "128x128x128"},
                   {"irfftn", f64, "96x96x49"});
    begin_group("fft", "large windows");
    add_convolution(SAMPLE(f32, picture, 2048, 2048), 15);
    add_convolution(SAMPLE(f32, picture, 2048, 2048), 31);
    add_convolution(SAMPLE(f32, picture, 2160, 3840), 101);
    add_convolution(SAMPLE(KILN_U8, picture, 1080, 1920, 3), 51);
    add_convolution(SAMPLE(f64, picture, 1000, 1000), 25);
    add_convolution(SAMPLE(f32, picture, 500, 500), 255);
}
