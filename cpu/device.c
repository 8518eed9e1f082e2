/* Finds out what the processor can do, and provides host memory. */
#include "cpu/device.h"

#include "cpu/backend.h"
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#define HUGE_PAGE ((size_t)(2 * MIB))
/* OpenCL devices that share host memory want it on 128 bytes, and some on a page. */
enum { BLOCK_ALIGNMENT = 128, PAGE = 4096, PAGE_ALIGNED_FROM = 4 * PAGE };

static const struct {
    const char *name;
    int lanes; /* of f32 */
} instruction_sets[] = {
    [ISA_BASELINE] = {"baseline", 4}, [ISA_AVX2] = {"avx2", 8}, [ISA_AVX512] = {"avx512", 16}};

static kiln_status cpu_allocate(device *self, size_t bytes, void **memory) {
    (void)self;
    if (bytes < HUGE_PAGE)
        return posix_memalign(memory, bytes < PAGE_ALIGNED_FROM ? BLOCK_ALIGNMENT : PAGE, bytes)
                   ? OUT_OF_MEMORY()
                   : KILN_OK;
    /* A huge page takes one fault where small ones take 512, but it must be aligned. */
    bytes = round_up((int64_t)bytes, HUGE_PAGE);
    char *mapped =
        mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return FAIL(KILN_ERROR_MEMORY, "out of host memory for %zu bytes", bytes);
    size_t lead = -(uintptr_t)mapped % HUGE_PAGE;
    if (lead > 0) munmap(mapped, lead);
    munmap(mapped + lead + bytes, HUGE_PAGE - lead);
    madvise(mapped + lead, bytes, MADV_HUGEPAGE);
    *memory = mapped + lead;
    return KILN_OK;
}

static void cpu_release(device *self, void *memory, size_t bytes) {
    (void)self;
    if (bytes < HUGE_PAGE)
        free(memory);
    else
        munmap(memory, round_up((int64_t)bytes, HUGE_PAGE));
}

static kiln_status cpu_start(device *self, const implementation *method, const task *work_item) {
    return method->run(self, work_item);
}

static void cpu_close(device *self) { free(self); }

#ifdef __x86_64__
static isa best_isa(void) {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return ISA_BASELINE;
    bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512vl");
    return wide ? ISA_AVX512 : ISA_AVX2;
}

static void read_processor_name(char *name, size_t bytes) {
    unsigned words[13] = {0};
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002U + i, &words[4 * i], &words[4 * i + 1], &words[4 * i + 2],
                    &words[4 * i + 3]);
    const char *start = (const char *)words + strspn((const char *)words, " ");
    int length = (int)strlen(start);
    while (length > 0 && start[length - 1] == ' ') length--;
    snprintf(name, bytes, "%.*s", length, start);
}
#else
static isa best_isa(void) { return ISA_BASELINE; }
static void read_processor_name(char *name, size_t bytes) {
    snprintf(name, bytes, "host processor");
}
#endif

static kiln_status choose_isa(const char *cap, isa *result) {
    *result = best_isa();
    for (int level = 0; cap && level < COUNT_OF(instruction_sets); level++) {
        if (strcasecmp(cap, instruction_sets[level].name) != 0) continue;
        *result = min64(*result, level);
        return KILN_OK;
    }
    return cap ? FAIL(KILN_ERROR_ARGUMENT,
                      "unknown instruction set \"%s\": use baseline, avx2 or avx512", cap)
               : KILN_OK;
}

static void add_kernels(cpu_device *self, const map_list *list) {
    for (const map_entry *entry = list->entries; entry->kernel; entry++)
        *(entry->op == OP_cast ? &self->casts[entry->dtype][entry->result]
                               : &self->maps[entry->op][entry->dtype]) = entry->kernel;
}

/* Round figures for a recent core at 3 GHz, and for a desktop's or one socket's memory. */
static void set_model(cpu_device *self) {
    double core_rate = 4e9 * instruction_sets[self->isa].lanes, core_bandwidth = 18e9,
           most_bandwidth = 80e9;
    self->one_core = (device_model){.bandwidth = core_bandwidth,
                                    .operation_rate = core_rate,
                                    .fp64_operation_rate = core_rate / 2};
    self->base.model = (device_model){
        .bandwidth = self->threads * core_bandwidth < most_bandwidth
                         ? self->threads * core_bandwidth
                         : most_bandwidth,
        .operation_rate = self->threads * core_rate,
        .fp64_operation_rate = self->threads * core_rate / 2,
    };
}

kiln_status cpu_open(const kiln_options *options, device **result) {
    static const device_methods methods = {
        .close = cpu_close, .allocate = cpu_allocate, .release = cpu_release, .start = cpu_start};
    static const implementation implementations[] = {
        INCLUDE(cpu_map_implementations),
        INCLUDE(cpu_fold_implementations),
        INCLUDE(cpu_resize_implementations),
        INCLUDE(cpu_correlate_implementations),
        INCLUDE(cpu_bilateral_implementations),
        INCLUDE(cpu_sort_implementations),
        INCLUDE(cpu_matmul_implementations),
        INCLUDE(cpu_indexing_implementations),
        INCLUDE(cpu_creation_implementations),
        INCLUDE(cpu_series_implementations),
        INCLUDE(cpu_small_matrix_implementations),
        INCLUDE(cpu_factor_implementations),
        INCLUDE(cpu_fft_implementations),
        INCLUDE(cpu_custom_implementations),
        INCLUDE(cpu_features_implementations),
        INCLUDE(cpu_morphology_implementations),
        INCLUDE(cpu_filter_implementations),
        INCLUDE(cpu_warp_implementations),
        {0},
    };
    isa level;
    TRY(choose_isa(options->instruction_set, &level));
    cpu_device *self = calloc(1, sizeof *self);
    if (!self) return OUT_OF_MEMORY();
    self->isa = level;
    self->threads = options->threads ? options->threads : omp_get_max_threads();
    self->moves = ISA_PICK(level, move_table);
    self->folds = ISA_PICK(level, fold_table);
    add_kernels(self, ISA_PICK(level, portable_maps));
    add_kernels(self, ISA_PICK(level, portable_casts));
    add_kernels(self, ISA_PICK(level, vector_maths));
    add_kernels(self, ISA_PICK(level, vector_division));
    add_kernels(self, ISA_PICK(level, vector_comparisons));
    add_kernels(self, ISA_PICK(level, vector_shifts));
    set_model(self);
    device *base = *result = &self->base;
    base->methods = &methods;
    base->implementations = implementations;
    base->one_thread = &self->one_core;
    base->kind = KILN_DEVICE_NATIVE;
    base->compute_units = self->threads;
    base->memory_bytes = base->max_allocation_bytes =
        sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    base->has_fp64 = true;
    snprintf(base->selector, sizeof base->selector, "cpu");
    snprintf(base->driver, sizeof base->driver, "%s", instruction_sets[level].name);
    read_processor_name(base->name, sizeof base->name);
    return KILN_OK;
}
