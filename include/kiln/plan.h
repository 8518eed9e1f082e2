/* Plans: work that is recorded once and replayed on new inputs of the same types and shapes. A
 * replay plans nothing, builds nothing and allocates nothing. A plan has one user at a time. */
#ifndef KILN_PLAN_H
#define KILN_PLAN_H

#include <kiln/types.h>

typedef struct kiln_plan kiln_plan;

/* Names one replay of a plan. */
typedef struct kiln_fence {
    uint64_t number;
} kiln_fence;

/* Starts a recording. After an error, which the scope keeps, it returns NULL, and every call takes
 * that as a plan that has failed. */
KILN_API kiln_plan *kiln_record(kiln_scope *scope);

/* Adds the next input, and returns an array with the example's values. Whatever is then computed
 * from that array, in any scope, is recorded; every other array that it meets is a constant of the
 * plan. Until the recording is finished, such results cannot be read, or decide a shape as in
 * kiln_nonzero. */
KILN_API kiln_array kiln_plan_input(kiln_scope *scope, kiln_plan *plan, kiln_array example);

/* Computes the outputs from the examples, picks one device for the whole plan, builds its kernels
 * and sets its memory aside. The arrays are ordinary ones from then on. Errors: the scope's error;
 * any error of the recorded work; a plan that is not being recorded. */
KILN_API kiln_status kiln_finish_recording(kiln_scope *scope, kiln_plan *plan, int count,
                                           const kiln_array *outputs);

/* Replays on packed data in the caller's memory, with one pointer for each input and output. A NULL
 * input means its example, which is on the device already, and a NULL output is not delivered.
 * Outputs may overlap the inputs, but not each other.
 *
 * If `fence` is NULL it waits, and returns as kiln_wait does. Otherwise it may return at once, and
 * the memory must be left alone until the fence has passed. Two replays can be in flight, the
 * upload of one overlapping the work of the other; a third first waits for the oldest. Errors: an
 * unfinished plan; data that is not aligned for its type; a device that fails. */
KILN_API kiln_status kiln_replay(kiln_plan *plan, const void *const *inputs, void *const *outputs,
                                 kiln_fence *fence);

/* Waits for a replay and those before it. Returns the first error among them that has not been
 * returned yet, such as KILN_ERROR_VALUE. The outputs of a replay that failed hold no useful
 * values. */
KILN_API kiln_status kiln_wait(kiln_plan *plan, kiln_fence fence);

/* Whether kiln_wait would return at once. */
KILN_API bool kiln_has_passed(kiln_plan *plan, kiln_fence fence);

/* Replays on arrays and waits. Data stays on the plan's device, and the outputs are new arrays of
 * the scope. KILN_NO_ARRAY means an input's example. Errors: as kiln_replay; an input of another
 * type or shape, or one that is being recorded. */
KILN_API kiln_status kiln_replay_arrays(kiln_scope *scope, kiln_plan *plan,
                                        const kiln_array *inputs, kiln_array *outputs);

/* The index, for kiln_describe_device, of the device that a finished plan runs on; else -1. */
KILN_API int kiln_plan_device(const kiln_plan *plan);

/* Waits for its replays and frees it, finished or not. kiln_close frees those that are left. */
KILN_API void kiln_free_plan(kiln_plan *plan);

#endif
