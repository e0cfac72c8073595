// What a program is built to run on, and as what.
#pragma once

typedef enum Platform { PLATFORM_LINUX, PLATFORM_MULTIBOOT, PLATFORM_UEFI } Platform;

// The last two are libraries for native programs on Linux.
typedef enum OutputKind { OUTPUT_EXECUTABLE, OUTPUT_OBJECT, OUTPUT_SHARED } OutputKind;
