#ifndef CPU_COPY_H
#define CPU_COPY_H

#include "cpu/device.h"

/* For a map with no instructions: a copy, or a fill. */
fitness offer_copy(const device *self, const task *work_item);
kiln_status run_copy(device *self, const task *work_item);

/* Both copy between operands of one type and shape. The first writes part of the task's output. */
kiln_status copy_part(const cpu_device *cpu, const task *work_item, const operand *from,
                      const operand *to);
void copy_serially(const cpu_device *cpu, const operand *from, const operand *to);

/* Whether a copy that writes so many bytes, and touches so many in all, should bypass the cache. */
bool copy_should_stream(int64_t written, int64_t touched);

kiln_status run_assembly(device *self, const task *work_item);

#endif
