// What a program is built to run on.
#pragma once

typedef enum Platform { PLATFORM_LINUX, PLATFORM_MULTIBOOT, PLATFORM_UEFI } Platform;
