#include "frontend/frontend.h"

#include "frontend/bodies.h"
#include "frontend/import/lines-and-variables.h"
#include "frontend/interop/entry-points.h"
#include "frontend/reach/findings.h"
#include "frontend/reach/interrupt-handlers.h"
#include "frontend/reach/open-program.h"
#include "frontend/reach/problems.h"
#include "frontend/reach/reach-state.h"
#include "frontend/reach/reach.h"
#include "frontend/read/assembly-files.h"

Frontend *frontend_open(Program *program, const FrontendOptions *options, Diagnostics *diagnostics) {
    FrontendOptions with_files = *options;
    with_files.source = &assembly_files;
    Frontend *frontend = open_on_demand(program, &with_files, diagnostics);
    if (frontend) frontend->reach = NEW(frontend->arena, ReachState);
    return frontend;
}

void frontend_close(Frontend *frontend) { close_on_demand(frontend); }

bool frontend_reach(Frontend *frontend) {
    if (frontend->program->output_kind != OUTPUT_EXECUTABLE) {
        find_entry_points(frontend);
    } else if (!frontend->entry_point && !frontend->reach->extra_roots.count) {
        report_error(frontend->diagnostics,
                     "%s: it has no entry point. It is a library: give the program that has Main, or --emit shared",
                     frontend->input->path);
        return false;
    }
    if (frontend->program->output_kind == OUTPUT_EXECUTABLE && frontend->options.is_export_wanted)
        find_entry_points(frontend);
    reach_program(frontend);
    if (frontend->reach->opening) return !has_failed(frontend);
    check_interrupt_handlers(frontend);
    if (frontend->program->is_static) report_library_loads(frontend);
    uint32_t count = frontend->diagnostics->warnings.count;
    if (count && frontend->options.is_strict) {
        report_error(frontend->diagnostics, "%s: it reaches %u unsupported member%s, and --strict allows none",
                     frontend->input->path, count, count == 1 ? "" : "s");
    }
    warn_of_missing_lines(frontend);
    return !has_failed(frontend);
}

bool frontend_add_findings(Frontend *frontend, Findings *findings, Arena *arena) {
    if (add_findings(frontend, findings, arena)) return true;
    if (!frontend->program->is_open) return false;
    finish_open_program(frontend);
    return !frontend->reach->extra_roots.count && add_carried_findings(frontend, findings);
}

Method *method_reached_from(const Method *method) {
    const MethodChain *chain = method_source(method)->chain;
    return chain ? chain->reached_from : NULL;
}

Method *type_constructed_by(const Type *type) { return type->use->constructed_by; }

StringList frontend_files(const Frontend *frontend) {
    StringList paths = {0};
    FOR_EACH (assembly, &frontend->assemblies->open) PUSH(frontend->arena, &paths, assembly->path);
    FOR_EACH (path, &frontend->assemblies->pdb_files) PUSH(frontend->arena, &paths, path);
    return paths;
}
