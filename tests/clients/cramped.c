/* A program for machine_test.cpp, which runs under whatever limits its arguments name:
 *   room BYTES   that much address space is left after the arrays are made
 *   threadless   no thread can start
 *   pile         it first asks for an array of 512 MiB
 * It prints a sum, an element of a product, and each thread's name and cores. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for the sets of cores */
#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "skerry/skerry.h"

static void print_first(const char* name, skr_status status, const skr_array* array) {
  double value = 0;
  if (status != SKR_OK || skr_array_get_element(*array, 0, &value, sizeof value) != SKR_OK) {
    printf("%s failed: %s\n", name, skr_last_error());
  } else {
    printf("%s %.0f\n", name, value);
  }
}

static void read_line(const char* path, char* line, int size) {
  FILE* file = fopen(path, "r");
  if (file == NULL || fgets(line, size, file) == NULL || fclose(file) != 0) {
    exit(2);
  }
}

static void print_threads(void) {
  DIR* tasks = opendir("/proc/self/task");
  for (const struct dirent* task; tasks != NULL && (task = readdir(tasks)) != NULL;) {
    const pid_t id = (pid_t)strtol(task->d_name, NULL, 10);
    cpu_set_t cores;
    char path[64];
    char name[32];
    if (id > 0 && sched_getaffinity(id, sizeof cores, &cores) == 0) {
      (void)snprintf(path, sizeof path, "/proc/self/task/%d/comm", id);
      read_line(path, name, sizeof name);
      printf("%d cores for %s", CPU_COUNT(&cores), name);
    }
  }
}

static void set_threads(const char* count) {
  if (skr_setting_set("threads", count) != SKR_OK) {
    exit(2);
  }
}

static void leave_room(long bytes) {
  char pages[100];
  read_line("/proc/self/statm", pages, sizeof pages);
  const rlim_t most = (rlim_t)(strtol(pages, NULL, 10) * getpagesize() + bytes);
  setrlimit(RLIMIT_AS, &(struct rlimit){most, most});
}

int main(int argc, char** argv) {
  const char* limit = argc > 1 ? argv[1] : "";
  alarm(120);
  const int64_t shape[] = {600, 600};
  static double ones[600 * 600];
  for (size_t i = 0; i < sizeof ones / sizeof *ones; ++i) {
    ones[i] = 1;
  }
  /* The limit on threads doesn't bind root. */
  if (strcmp(limit, "threadless") == 0 &&
      ((geteuid() == 0 && setuid(65534) != 0) || setrlimit(RLIMIT_NPROC, &(struct rlimit){0, 0}))) {
    return 77;
  }
  if (strcmp(limit, "room") == 0) {
    set_threads("1");
  }
  skr_array matrix = 0;
  skr_array result = 0;
  skr_status status = skr_array_upload(SKR_F64, 2, shape, ones, SKR_DEVICE_CPU, &matrix);
  if (strcmp(limit, "room") == 0) {
    set_threads("");
    leave_room(strtol(argv[2], NULL, 10));
  } else if (strcmp(limit, "pile") == 0) {
    status = skr_array_full(SKR_F64, 1, &(int64_t){1 << 26}, ones, SKR_DEVICE_CPU, &result);
    print_first("pile", status ? status : skr_eval(result), &result);
  }
  print_first("sum", skr_reduce(SKR_REDUCE_SUM, matrix, SKR_F64, NULL, &result), &result);
  print_first("product", skr_matmul(matrix, matrix, SKR_F64, &result), &result);
  print_threads();
  const char* report = "";
  puts(skr_describe(&report) == SKR_OK ? report : skr_last_error());
  return status != SKR_OK;
}
