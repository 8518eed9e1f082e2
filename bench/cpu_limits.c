#include "bench/limits.h"

#include "src/cli/files.h"
#include "src/cli/timing.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    PIECE_BYTES = 1024,      /* of the larger side, between turns of reading and writing */
    READ_STREAMS = 2,        /* two keep more of the prefetchers busy than one */
    THREADED_FROM = 1 << 19, /* bytes */
    TRIAL_BYTES = 16 << 20,  /* small sizes are repeated up to this */
    CHAINS = 12,             /* independent sums, to cover the latency of two FMA units */
    ROUNDS = 1 << 21
};

typedef struct probes {
    const char *instruction_set;
    int vector_bytes;
    uint64_t (*move)(const char *source, size_t read, char *target, size_t written, bool streaming);
    double (*multiply[2])(double seed); /* f32, f64 */
} probes;

#define DEFINE_MULTIPLY(name, attributes, type, bytes, fused)                   \
    attributes static double name(double seed) {                                \
        typedef type vector __attribute__((vector_size(bytes)));                \
        vector sums[CHAINS], factor = (type)seed - (vector){0};                 \
        for (int i = 0; i < CHAINS; i++) sums[i] = factor * (type)i;            \
        for (int round = 0; round < ROUNDS; round++)                            \
            _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) sums[i] = \
                fused(sums[i], factor, factor);                                 \
        for (int i = 1; i < CHAINS; i++) sums[0] += sums[i];                    \
        return sums[0][0];                                                      \
    }

#define DEFINE_PROBES(name, attributes, bytes, fused_f32, fused_f64, stream)                       \
    DEFINE_MULTIPLY(name##_f32, attributes, float, bytes, fused_f32)                               \
    DEFINE_MULTIPLY(name##_f64, attributes, double, bytes, fused_f64)                              \
    attributes static uint64_t name##_move(const char *source, size_t read, char *target,          \
                                           size_t written, bool streaming) {                       \
        typedef long long vector __attribute__((vector_size(bytes)));                              \
        const vector *in = (const vector *)source;                                                 \
        vector seen = {0}, *out = (vector *)target;                                                \
        size_t loads = read / bytes / READ_STREAMS, stores = written / bytes, load = 0, store = 0; \
        size_t pieces = (read > written ? read : written) / PIECE_BYTES + 1;                       \
        for (size_t piece = 1; piece <= pieces; piece++) {                                         \
            for (; load * pieces < piece * loads; load++) seen |= in[load] | in[load + loads];     \
            for (; streaming && store * pieces < piece * stores; store++)                          \
                stream(&out[store], seen);                                                         \
            for (; store * pieces < piece * stores; store++) out[store] = seen;                    \
        }                                                                                          \
        return seen[0];                                                                            \
    }                                                                                              \
    static const probes name = {#name, bytes, name##_move, {name##_f32, name##_f64}};

#ifdef __x86_64__
#define SEPARATE(a, b, c) ((a) * (b) + (c))
DEFINE_PROBES(baseline, , 16, SEPARATE, SEPARATE, _mm_stream_si128)
DEFINE_PROBES(avx2, __attribute__((target("avx2,fma"))), 32, _mm256_fmadd_ps, _mm256_fmadd_pd,
              _mm256_stream_si256)
DEFINE_PROBES(avx512, __attribute__((target("avx512f"))), 64, _mm512_fmadd_ps, _mm512_fmadd_pd,
              _mm512_stream_si512)
static const probes *const all_probes[] = {&baseline, &avx2, &avx512};
#else
#define STORE(target, value) (*(target) = (value))
#ifdef __aarch64__
#include <arm_neon.h>
#define FUSED_F32(a, b, c) vfmaq_f32(c, a, b)
#define FUSED_F64(a, b, c) vfmaq_f64(c, a, b)
#else
#define FUSED_F32(a, b, c) ((a) * (b) + (c))
#define FUSED_F64 FUSED_F32
#endif
DEFINE_PROBES(baseline, , 16, FUSED_F32, FUSED_F64, STORE)
static const probes *const all_probes[] = {&baseline};
#endif

static const probes *probes_for(const kiln_device_info *device) {
    for (size_t i = 1; i < sizeof all_probes / sizeof(const probes *); i++)
        if (!strcmp(all_probes[i]->instruction_set, device->driver)) return all_probes[i];
    return &baseline;
}

/* Keeps the probes' results, so that they are not optimised away. */
static volatile double sink;

static double time_moves(const probes *set, int threads, char *memory, size_t read, size_t written,
                         bool streaming) {
    size_t repeats = TRIAL_BYTES / (threads * (read + written)) + 1;
    uint64_t seen = 0;
    double start = seconds_now();
#pragma omp parallel for num_threads(threads) reduction(^ : seen)
    for (int thread = 0; thread < threads; thread++) {
        char *own = memory + thread * (read + written);
        for (size_t i = 0; i < repeats; i++)
            seen ^= set->move(own, read, own + read, written, streaming);
    }
    sink = (double)seen;
    return (seconds_now() - start) / (double)repeats;
}

double cpu_memory_seconds(const kiln_device_info *device, size_t read, size_t written) {
    int threads = read + written < THREADED_FROM ? 1 : device->compute_units;
    size_t unit = 64 * (size_t)READ_STREAMS, own_read = (read / threads + unit - 1) / unit * unit,
           own_written = (written / threads + unit - 1) / unit * unit;
    char *memory = allocate_large(threads * (own_read + own_written));
    if (!memory) return 0;
    /* Some processors store zeros faster than real data, so what is stored must not be 0. */
    memset(memory, 1, threads * (own_read + own_written));
    double best = INFINITY;
    for (int trial = 0; trial < 2 * LIMIT_TRIALS; trial++)
        best = fmin(best, time_moves(probes_for(device), threads, memory, own_read, own_written,
                                     trial >= LIMIT_TRIALS));
    free(memory);
    return best;
}

double cpu_flops(const kiln_device_info *device, bool fp64) {
    const probes *set = probes_for(device);
    int threads = device->compute_units, lanes = set->vector_bytes / (fp64 ? 8 : 4);
    double best = INFINITY;
    for (int trial = 0; trial < LIMIT_TRIALS; trial++) {
        double total = 0, start = seconds_now();
#pragma omp parallel for num_threads(threads) reduction(+ : total)
        for (int thread = 0; thread < threads; thread++) total += set->multiply[fp64](0.5);
        best = fmin(best, seconds_now() - start);
        sink = total;
    }
    return 2.0 * CHAINS * ROUNDS * lanes * threads / best;
}
