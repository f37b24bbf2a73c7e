/* The `skerry` command. */
#include "skerry/skerry.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { SUCCEEDED = 0, FAILED = 1, MISUSED = 2 };

static const char usage[] =
    "Usage: skerry COMMAND\n"
    "\n"
    "  info        print the version, the devices, and why a GPU isn't in use if it isn't\n"
    "  --version   print the version\n"
    "  --help      print this text\n"
    "\n"
    "SKERRY_DEVICE chooses the device: auto (the default), cpu, cuda or cuda:N.\n"
    "The exit status is 1 if that device can't be used or a setting is bad, and 2 for a wrong\n"
    "command line.\n";

static int report_failure(void) {
  fflush(stdout);
  fprintf(stderr, "skerry: %s\n", skr_last_error());
  return FAILED;
}

static int print_info(void) {
  const char* report = NULL;
  if (skr_describe(&report) != SKR_OK) {
    return report_failure();
  }
  const size_t length = strlen(report);
  printf("%s%s", report, length > 0 && report[length - 1] == '\n' ? "" : "\n");
  static const char* const settings[] = {"device", "threads", "cache_dir", "cache_limit",
                                         "memory_limit"};
  for (size_t i = 0; i < sizeof settings / sizeof *settings; ++i) {
    const char* value = NULL;
    if (skr_setting_get(settings[i], &value) != SKR_OK) {
      return report_failure();
    }
  }
  skr_device device = SKR_DEVICE_DEFAULT;
  return skr_device_find("default", &device) == SKR_OK ? SUCCEEDED : report_failure();
}

static int print_version(void) {
  printf("skerry %s\n", skr_version());
  return SUCCEEDED;
}

static int print_help(void) {
  fputs(usage, stdout);
  return SUCCEEDED;
}

static const struct {
  const char* name;
  int (*run)(void);
} commands[] = {
    {"info", print_info}, {"--version", print_version}, {"--help", print_help}, {"-h", print_help}};

int main(int argc, char** argv) {
  if (argc < 2) {
    fputs(usage, stderr);
    return MISUSED;
  }
  for (size_t i = 0; i < sizeof commands / sizeof *commands; ++i) {
    if (strcmp(argv[1], commands[i].name) != 0) {
      continue;
    }
    if (argc > 2) {
      fprintf(stderr, "skerry: %s takes no arguments, but got '%s'\n", argv[1], argv[2]);
      return MISUSED;
    }
    const int status = commands[i].run();
    if (fflush(stdout) != 0 || ferror(stdout)) {
      fprintf(stderr, "skerry: cannot write the output: %s\n", strerror(errno));
      return FAILED;
    }
    return status;
  }
  fprintf(stderr, "skerry: unknown command '%s'; try 'skerry --help'\n", argv[1]);
  return MISUSED;
}
