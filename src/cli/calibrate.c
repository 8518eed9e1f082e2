/* kiln calibrate */
#include "src/cli/command.h"

#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "usage: kiln calibrate [--on DEVICE]\n\n"
    "Measures the devices that `auto` uses, or the one named, and saves their models in the cache\n"
    "directory. Kiln also learns as it runs; this gives it a better start. Keep the machine "
    "idle.\n";

static bool calibrate(kiln_context *context, int index, const kiln_device_info *info) {
    kiln_device_speeds speeds;
    if (kiln_calibrate(context, index) != KILN_OK ||
        kiln_get_speeds(context, index, &speeds) != KILN_OK)
        return complain("%s: %s", info->selector, kiln_last_error());
    printf("%-9s %9.1f %9.1f %9.1f %9.1f %11.1f %11.1f  %s\n", info->selector,
           1e6 * speeds.launch_latency, 1e-9 * speeds.bandwidth, 1e-9 * speeds.operation_rate,
           info->has_fp64 ? 1e-9 * speeds.fp64_operation_rate : 0, 1e6 * speeds.transfer_latency,
           1e-9 * speeds.transfer_bandwidth, info->name);
    return true;
}

int command_calibrate(command_line *line) {
    int status = read_options(line, &(option_rule){0}, help, NULL, NULL);
    if (status >= 0) return status;
    kiln_context *chooser = open_context(line);
    line->options.on = "auto";
    kiln_context *context = chooser ? open_context(line) : NULL;
    bool measured = context != NULL;
    if (measured)
        printf("%-9s %9s %9s %9s %9s %11s %11s\n", "", "launch us", "GB/s", "f32 Gop/s",
               "f64 Gop/s", "transfer us", "upload GB/s");
    kiln_device_info info;
    for (int i = 0; context && kiln_describe_device(chooser, i, &info) == KILN_OK; i++)
        if (info.in_use) measured &= calibrate(context, i, &info);
    kiln_close(context);
    kiln_close(chooser);
    return measured ? EXIT_SUCCESS : EXIT_FAILURE;
}
