/* kiln devices */
#include "src/cli/command.h"

#include <stdio.h>
#include <stdlib.h>

static void print_device(const kiln_device_info *info) {
    static const char *const kinds[] = {[KILN_DEVICE_NATIVE] = "native CPU path",
                                        [KILN_DEVICE_OPENCL_CPU] = "OpenCL on the CPU",
                                        [KILN_DEVICE_OPENCL_GPU] = "OpenCL GPU"};
    bool native = info->kind == KILN_DEVICE_NATIVE;
    printf("%-9s %s\n", info->selector, info->name);
    printf("%-9s %s, %d %s, %.1f GiB %s memory, %s\n", "", kinds[info->kind], info->compute_units,
           native ? "threads" : "compute units", (double)info->memory_bytes / (1 << 30),
           info->shares_host_memory ? "host" : "device", info->has_fp64 ? "fp64" : "no fp64");
    printf("%-9s %s: %s\n", "", native ? "instruction set" : "driver", info->driver);
}

int command_devices(command_line *line) {
    int status = read_options(line, &(option_rule){0},
                              "usage: kiln devices [--on DEVICE]\n\nLists the devices, and those "
                              "that work would go to.\n",
                              NULL, NULL);
    if (status >= 0) return status;
    kiln_context *context = open_context(line);
    if (!context) return EXIT_FAILURE;
    int count = kiln_device_count(context), used = 0;
    kiln_device_info info;
    for (int i = 0; i < count && kiln_describe_device(context, i, &info) == KILN_OK; i++)
        print_device(&info);
    if (count == 1) puts("\nNo OpenCL device was found.");
    printf("\n%s uses:", chosen_device(line));
    for (int i = 0; i < count && kiln_describe_device(context, i, &info) == KILN_OK; i++)
        if (info.in_use) printf("%s %s", used++ ? "," : "", info.selector);
    puts(used > 1 ? " (the fastest for each piece of work)" : "");
    kiln_close(context);
    return EXIT_SUCCESS;
}
