#include "ir/target.h"

#include <stddef.h>

static const TargetFacts platforms[] = {
    [PLATFORM_LINUX] = {"linux", CPU_X86_64_V3, .has_files = true, .has_dynamic_loader = true},
    [PLATFORM_MULTIBOOT] = {"multiboot", CPU_BASELINE, .is_privileged = true},
    [PLATFORM_UEFI] = {"uefi", CPU_BASELINE, .is_privileged = true},
};

TargetFacts target_facts(Platform platform, CpuLevel cpu_level) {
    TargetFacts facts = platforms[platform];
    facts.has_vectors = facts.has_rich_arithmetic = cpu_level >= CPU_X86_64_V3;
    return facts;
}

const char *platform_name(uint32_t platform) {
    return platform < sizeof platforms / sizeof *platforms ? platforms[platform].name : NULL;
}
