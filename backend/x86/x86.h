// The way in to this folder: x86-64, as the code generator sees it.
#pragma once

#include "backend/codegen/processor.h"

extern const Processor x86_processor;
