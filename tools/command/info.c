/* cumatrix info */
#include "arguments.h"
#include "command.h"
#include <stdio.h>

static const char usage[] =
    "Usage: cumatrix info [--device MODE]\n"
    "Shows the devices, instruction set and threads, and why a GPU is not in use.\n"
    "\n" DEVICE_HELP "                     by default $CUMATRIX_GPU or optional\n";

static void print_device(int device) {
  char label[32] = "host";
  if (device != CUMATRIX_HOST)
    snprintf(label, sizeof label, "GPU %d", device);
  CuDeviceInfo info;
  if (cu_device_info(device, &info) == CUMATRIX_OK)
    printf("%-17s%s, %.1f GiB\n", label, info.name, (double)info.total_bytes / (1 << 30));
  else
    printf("%-17s%s\n", label, cu_last_error());
}

void run_info(int argc, char **argv) {
  Arguments arguments = {.names = {"device"}};
  if (!parse_arguments(&arguments, argc, argv, usage, 0, "nothing"))
    return;
  check(cu_cpu_select_isa(NULL));
  printf("version          %s\n", cu_version());
  printf("instruction set  %s\n", cu_cpu_isa());
  printf("threads          %d\n", cu_cpu_threads());
  for (int device = CUMATRIX_HOST; device < cu_device_count(); device++)
    print_device(device);
  int selected;
  select_device(&arguments, "optional");
  check(cu_device_selected(&selected));
  if (selected == CUMATRIX_HOST)
    printf("selected         host; no GPU is in use: %s\n", cu_device_why_host());
  else
    printf("selected         GPU %d\n", selected);
}
