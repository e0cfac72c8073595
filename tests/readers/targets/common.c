#include "tests/readers/targets/common.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t mutate_in_place(uint8_t *bytes, size_t size, size_t largest_size, unsigned seed) {
    enum { WIDEST_WINDOW = 16, ONE_IN = 32 };
    if (size <= WIDEST_WINDOW || rand_r(&seed) % ONE_IN == 0) return LLVMFuzzerMutate(bytes, size, largest_size);
    size_t width = 1 + (size_t)rand_r(&seed) % WIDEST_WINDOW;
    size_t start = (size_t)rand_r(&seed) % (size - width);
    static const uint8_t padding[WIDEST_WINDOW];
    while (start >= WIDEST_WINDOW && memcmp(bytes + start - WIDEST_WINDOW, padding, WIDEST_WINDOW) == 0)
        start = (size_t)rand_r(&seed) % start;
    LLVMFuzzerMutate(bytes + start, width, width);
    return size;
}

void require_no_fault(const char *what, const char *fault) {
    if (!fault) return;
    fprintf(stderr, "%s: %s\n", what, fault);
    abort();
}

void write_input(const char *path, const uint8_t *bytes, size_t size) {
    remove(path);
    FILE *file = fopen(path, "wb");
    bool is_written = file && fwrite(bytes, 1, size, file) == size;
    require_no_fault(path, file && fclose(file) == 0 && is_written ? NULL : "cannot write it");
}
