#include "bench/report.h"

#include "src/cli/command.h"
#include "src/cli/files.h"
#include <jansson.h>

static const char *const views[] = {"packed", "transposed", "stepped"};
static const char *const outcomes[] = {"timed", "skipped", "failed"};

static double gigabytes_per_second(const measurement *result) {
    return 1e-9 * (double)(result->read_bytes + result->written_bytes) / result->times.median;
}
static double gigaflops(const measurement *result) {
    return 1e-9 * result->row->flops / result->times.median;
}

void print_devices(kiln_context *context) {
    kiln_device_info info;
    for (int i = 0; kiln_describe_device(context, i, &info) == KILN_OK; i++)
        if (info.in_use)
            printf("%s: %s (%s; %d %s)\n", info.selector, info.name, info.driver,
                   info.compute_units, i == 0 ? "threads" : "compute units");
}

void print_heading(void) {
    printf("\n%-9s %-35s %-8s %10s %6s %15s %5s %9s %8s %8s\n", "", "row", "on", "median ms",
           "spread", "rate", "limit", "first ms", "in ms", "out ms");
}

void print_measurement(const measurement *result, int number, int total) {
    printf("[%3d/%3d] %-35s ", number, total, result->row->name);
    if (result->outcome == OUTCOME_TIMED) {
        bool arithmetic = result->arithmetic_floor > result->memory_floor;
        double median = 1e3 * result->times.median;
        printf("%-8s %10.*f %5.1f%% %7.1f %-7s ", result->device.selector, median < 0.1 ? 6 : 3,
               median, 100 * result->times.spread,
               arithmetic ? gigaflops(result) : gigabytes_per_second(result),
               arithmetic ? "GFLOP/s" : "GB/s");
        if (limit_share(result) > 0)
            printf("%4.0f%%", 100 * limit_share(result));
        else
            printf("%5s", "?");
        printf(" %9.2f %8.2f %8.2f\n", 1e3 * result->first_call, 1e3 * result->transfer_in,
               1e3 * result->transfer_out);
    } else {
        printf("%s: %s\n", outcomes[result->outcome], result->reason);
    }
    fflush(stdout);
}

static json_t *describe_array(const sample_array *array) {
    json_t *shape = json_array();
    for (int axis = 0; axis < array->rank; axis++)
        json_array_append_new(shape, json_integer(array->shape[axis]));
    return json_pack("{ss so}", "dtype", kiln_dtype_name(array->dtype), "shape", shape);
}

static json_t *describe_work(const measurement *result) {
    const row *chosen = result->row;
    json_t *inputs = json_array(), *outputs = json_array(), *arguments = json_object();
    for (int i = 0; i < chosen->input_count; i++) {
        json_t *input = describe_array(&chosen->inputs[i]);
        json_object_update_new(input,
                               json_pack("{ss ss ss}", "fill", chosen->inputs[i].fill->name, "view",
                                         views[chosen->inputs[i].view], "name",
                                         sample_describe(&chosen->inputs[i], input_seed(i)).text));
        json_array_append_new(inputs, input);
    }
    for (int i = 0; result->outcome == OUTCOME_TIMED && i < chosen->result_count; i++)
        json_array_append_new(outputs, describe_array(&result->outputs[i]));
    for (int i = 0; i < chosen->argument_count; i++)
        json_object_set_new(arguments, chosen->arguments[i].name,
                            json_string(chosen->arguments[i].value));
    return json_pack("{ss so so so sb so*}", "op", chosen->op, "inputs", inputs, "outputs", outputs,
                     "arguments", arguments, "reads_into", chosen->reads_into, "constant",
                     chosen->has_constant ? json_integer(chosen->constant) : NULL);
}

static json_t *describe_times(const measurement *result) {
    json_t *samples = json_array();
    for (int i = 0; i < result->times.count; i++)
        json_array_append_new(samples, json_real(1e3 * result->times.samples[i]));
    return json_pack("{ss ss ss sf sf sf sf sf sf sf sf so}", "device", result->device.selector,
                     "explanation", result->explanation, "implementation", result->implementation,
                     "median_ms", 1e3 * result->times.median, "spread", result->times.spread,
                     "gb_per_s", gigabytes_per_second(result), "gflop_per_s", gigaflops(result),
                     "limit_share", limit_share(result), "first_call_ms", 1e3 * result->first_call,
                     "transfer_in_ms", 1e3 * result->transfer_in, "transfer_out_ms",
                     1e3 * result->transfer_out, "samples_ms", samples);
}

static json_t *describe_row(const measurement *result) {
    json_t *entry =
        json_pack("{ss ss* ss* ss ss ss so ss}", "name", result->row->name, "placement",
                  result->placement, "unlike_2017", result->row->published_oddity, "suite",
                  result->row->suite, "family", result->row->family, "group", result->row->group,
                  "work", describe_work(result), "outcome", outcomes[result->outcome]);
    if (result->outcome == OUTCOME_TIMED)
        json_object_update_new(entry, describe_times(result));
    else
        json_object_set_new(entry, "reason", json_string(result->reason));
    return entry;
}

bool write_json(const char *path, const run_notes *notes, const measurement *results, int count) {
    json_t *devices = json_array(), *rows = json_array();
    kiln_device_info info;
    for (int i = 0; kiln_describe_device(notes->context, i, &info) == KILN_OK; i++)
        json_array_append_new(devices,
                              json_pack("{ss ss ss si sb}", "selector", info.selector, "name",
                                        info.name, "driver", info.driver, "compute_units",
                                        info.compute_units, "in_use", info.in_use));
    for (int i = 0; i < count; i++) json_array_append_new(rows, describe_row(&results[i]));
    kiln_describe_device(notes->context, 0, &info);
    json_t *document =
        json_pack("{ss si ss ss* ss ss si ss* sI sb sb sb so so}", "format", "kiln-bench",
                  "version", RESULT_FORMAT_VERSION, "kiln", KILN_VERSION, "label", notes->label,
                  "on", notes->on, "cpu", info.name, "threads", info.compute_units, "picture",
                  notes->picture, "seed", (json_int_t)sweep_seed, "quick", notes->quick, "replay",
                  notes->replays, "trip", notes->trips, "devices", devices, "rows", rows);
    output_file file;
    bool written =
        document ? output_open(&file, path) &&
                       output_close(&file, json_dumpf(document, file.stream,
                                                      JSON_INDENT(1) | JSON_REAL_PRECISION(6)) == 0)
                 : complain("cannot write %s: memory ran out, or a name is not UTF-8", path);
    json_decref(document);
    return written;
}

static void print_csv_row(FILE *out, const measurement *result) {
    fprintf(out, "%s,%s,", result->row->name, outcomes[result->outcome]);
    const char *placement = result->placement ? result->placement : "";
    if (result->outcome == OUTCOME_TIMED) {
        fprintf(out, "%s,%g,%g,%g,%g,%g,%g,%g,%g,,%s\n", result->device.selector,
                1e3 * result->times.median, result->times.spread, gigabytes_per_second(result),
                gigaflops(result), limit_share(result), 1e3 * result->first_call,
                1e3 * result->transfer_in, 1e3 * result->transfer_out, placement);
        return;
    }
    fputs(",,,,,,,,,", out);
    print_csv_text(out, result->reason);
    fprintf(out, ",%s\n", placement);
}

bool write_csv(const char *path, const measurement *results, int count) {
    output_file file;
    if (!output_open(&file, path)) return false;
    fputs("name,outcome,device,median_ms,spread,gb_per_s,gflop_per_s,limit_share,first_call_ms,"
          "transfer_in_ms,transfer_out_ms,reason,placement\n",
          file.stream);
    for (int i = 0; i < count; i++) print_csv_row(file.stream, &results[i]);
    return output_close(&file, true);
}
