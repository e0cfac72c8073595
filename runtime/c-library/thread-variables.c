// Code that is compiled with -fPIC asks for the address of a thread-local variable, and gives the two words that the
// linker has made for it. All variables are in the program's own block, so the second is an offset from the thread.
#include <stdint.h>

void *thread_variable(const intptr_t descriptor[2]) __asm__("__tls_get_addr");

void *thread_variable(const intptr_t descriptor[2]) { return (char *)__builtin_thread_pointer() + descriptor[1]; }
