// Prints this machine's text for each errno as a C string that ends with a NUL, for runtime/c-library/static.
#include <errno.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    for (int error = 0; error <= EHWPOISON; error++) printf("\"%s\\0\"\n", strerror(error));
    return 0;
}
