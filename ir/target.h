// What the machine that a program is built for has. Code asks this, and never which platform or processor it is.
#pragma once

#include "abi/image.h"
#include "abi/platform.h"

#include <stdbool.h>

typedef struct TargetFacts {
    const char *name; // As --target spells it.
    CpuLevel default_cpu_level;
    bool has_files;          // And the rest of an operating system: processes, an environment and a locale.
    bool has_dynamic_loader; // So there are native libraries to call, to be called from, and to be one of.
    bool is_privileged;      // The program owns the machine: it can use any instruction, and interrupts can come.

    // Of its processor.
    bool has_vectors;         // The IR's instructions on vectors.
    bool has_rich_arithmetic; // Those from floor to crc32 in ir/opcode.h.
} TargetFacts;

TargetFacts target_facts(Platform platform, CpuLevel cpu_level);
// The name in its facts. Null past the last Platform, so that a loop can list them.
const char *platform_name(uint32_t platform);
