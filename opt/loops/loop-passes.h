// The passes on loops. Each has a file of its own, named as the pass is, which opens with an account of what it does.
#pragma once

#include "opt/common/pass.h"

PassFunction unroll_loops, shape_loops, hoist_invariants, version_loops, vectorise_loops, carry_loads, reduce_strength;
