#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#include "common/host.h"

#include <stb_image_write.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

void host_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

void host_check(VkResult result, const char *call) {
    if (result < 0)
        host_fail("%s gave VkResult %d", call, result);
}

void *host_allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        host_fail("out of memory");
    return memory;
}

void *host_read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    const long length = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
    if (length < 0 || fseek(file, 0, SEEK_SET))
        host_fail("cannot read %s", path);
    void *data = host_allocate((size_t)length + 1, 1);
    *size = fread(data, 1, (size_t)length, file);
    fclose(file);
    return data;
}

void host_write_png(const char *path, const uint8_t *rgba, uint32_t width, uint32_t height) {
    if (!stbi_write_png(path, (int)width, (int)height, 4, rgba, (int)width * 4))
        host_fail("cannot write %s", path);
}

double host_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void host_sleep_ms(double ms) {
    const long long ns = (long long)(ms * 1e6);
    if (ns > 0)
        nanosleep(&(struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)}, NULL);
}

uint32_t host_core_count(void) {
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

void host_turn_off_driver_caches(void) {
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    setenv("__GL_SHADER_DISK_CACHE", "0", 1);
}

static int compare_doubles(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double host_quantile(double *values, size_t count, double fraction) {
    qsort(values, count, sizeof *values, compare_doubles);
    return count ? values[(size_t)((double)(count - 1) * fraction)] : 0;
}
