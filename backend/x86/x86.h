// The way in to this folder: x86-64, as each part of the back end sees it.
#pragma once

#include "backend/codegen/processor.h"
#include "backend/link/processor-abi.h"

typedef struct FrameReader FrameReader;

extern const Processor x86_processor;      // For the code generator, which needs neither of the others.
extern const ProcessorAbi x86_abi;         // For the linker and the writers of files.
extern const FrameReader x86_frame_reader; // For the unwind tables.
