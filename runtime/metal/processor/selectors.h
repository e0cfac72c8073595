// The segments, for C and assembly. The loader's come first and keep their places, so firmware can run under them too.
#pragma once

#define LOADER_SEGMENT_COUNT 64
#define KERNEL_CODE 0x200
#define KERNEL_DATA 0x208
#define USER_DATA 0x213
#define USER_CODE 0x21b
#define TASK_STATE 0x220
