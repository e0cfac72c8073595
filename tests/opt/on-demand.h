// Takes a whole program through the stages that the late compiler uses.
#pragma once

#include "opt/pipeline.h"

// Each body has been through optimize_early. Any of them may be inlined.
void optimize_each_on_demand(const PipelineOptions *options, Program *program, Arena *arena);
