// pencil passes. It lists the pipeline's passes in their order.
#include <stdio.h>

#include "driver/commands/commands.h"

void run_passes_command(void) {
    for (uint32_t i = 0; pipeline_pass(i); i++) {
        const PassInfo *pass = pipeline_pass(i);
        printf("%-18s %-9s %s\n", pass->name, pass->is_optional ? "optional" : "required", pass->summary);
    }
}
