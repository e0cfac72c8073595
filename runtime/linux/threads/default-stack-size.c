// The size in bytes that the environment gives to the stacks of new threads, or zero. As for .NET, it is hexadecimal.
#include <stdint.h>
#include <stdlib.h>

int32_t pencil_default_stack_size(void) {
    const char *text = getenv("DOTNET_Thread_DefaultStackSize");
    if (!text) text = getenv("COMPlus_Thread_DefaultStackSize");
    unsigned long size = text ? strtoul(text, NULL, 16) : 0;
    return size < INT32_MAX ? (int32_t)size : INT32_MAX;
}
