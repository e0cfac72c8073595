#include "frontend/intrinsics/collector-settings.h"

#include <stdlib.h>
#include <strings.h>

#define PREFIX "System.GC."

// The name of the environment's variable, less `DOTNET_`. Null for a setting that only tunes .NET's own collector.
static const char *variable_for(Arena *arena, const char *setting) {
    if (strncmp(setting, PREFIX, strlen(PREFIX)) != 0) return NULL;
    const char *name = setting + strlen(PREFIX);
    if (strncmp(name, "HeapHardLimit", strlen("HeapHardLimit")) == 0) return arena_format(arena, "GC%s", name);
    if (strcmp(name, "HighMemoryPercent") == 0) return "GCHighMemPercent";
    return strcmp(name, "Server") == 0 || strcmp(name, "Concurrent") == 0 ? arena_format(arena, "gc%s", name) : NULL;
}

bool built_in_collector_settings(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    Program *program = builder->frontend->program;
    Buffer list = {.arena = &program->arena};
    FOR_EACH (setting, &builder->frontend->options.switches) {
        const char *variable = variable_for(builder->scratch, setting.name);
        unsigned long long value = strcasecmp(setting.value, "true") == 0 ? 1 : strtoull(setting.value, NULL, 0);
        if (variable) buffer_format(&list, "%s=%llx%c", variable, value, '\0');
    }
    buffer_extend(&list, 1);
    Data *data = program_add_data(program, "collector settings", (uint32_t)list.size, 1);
    data->bytes = list.bytes;
    data->is_constant = true;
    push_scalar(builder, new_data_address(builder->function, data, 0));
    return true;
}
