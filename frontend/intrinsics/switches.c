#include "frontend/intrinsics/switches.h"

#include <strings.h>

#include "base/unicode.h"
#include "frontend/intrinsics/switch-getters.h"
#include "frontend/load/methods.h"
#include "frontend/read/resources.h"
#include "frontend/settings.h"

// Each name and each value ends with a NUL. The paths of a lone source file are listed apart: the class library reads
// its settings in nearly every program, and the program's bytes should not depend on its folder for that.
static bool list_switches(Builder *builder, Method *method, int lists_paths) {
    (void)method;
    static const char path_prefix[] = "EntryPointFile";
    Buffer list = {.arena = builder->scratch};
    FOR_EACH (setting, &builder->frontend->options.switches)
        if ((strncmp(setting.name, path_prefix, strlen(path_prefix)) == 0) == lists_paths)
            buffer_format(&list, "%s%c%s%c", setting.name, '\0', setting.value, '\0');
    Buffer text = utf8_to_utf16(builder->scratch, buffer_text(&list), list.size);
    Data *string = program_string(builder->frontend->program, buffer_text(&text), (uint32_t)(text.size / 2));
    push_scalar(builder, new_data_address(builder->function, string, 0));
    return true;
}

static bool ask_about_switch(Builder *builder, Method *method, int asks_if_on) {
    const char *name = constant_text(builder);
    if (!name) return false;
    bool is_present = false;
    FOR_EACH (setting, &builder->frontend->options.switches) is_present |= !strcmp(setting.name, name);
    return fold_call(builder, method, asks_if_on ? is_switch_set(builder->frontend, name, "true") : is_present);
}

// Sends the user's calls to Pencil.HostData, which also has the data that .NET's host would add. The class library asks
// for its settings in nearly every program and has no use for that data, so its calls stay as they are.
static bool get_data(Builder *builder, Method *method, int detail) {
    (void)detail;
    if (builder->is_trusted) return false;
    Location *name = pop_scalar(builder, STORAGE_REF);
    if (!(method->flags & METHOD_IS_STATIC)) pop(builder);
    push_scalar(builder, name);
    call_known(builder, "Pencil.HostData", "Get", 1, NULL);
    return true;
}

static bool uses_resource_keys(const Builder *builder) {
    return is_switch_set(builder->frontend, "System.Resources.UseSystemResourceKeys", "true");
}

static bool using_resource_keys(Builder *builder, Method *method, int detail) {
    (void)detail;
    return fold_call(builder, method, uses_resource_keys(builder));
}

// Each assembly of the framework has its own System.SR, which gives a text or, if the switch is on, its key.
static bool message(Builder *builder, Method *method, int detail) {
    (void)detail;
    const Value *key = peek(builder, method->parameters.count - 1);
    if (key->boxed || key->storage != STORAGE_REF || key->parts[0]->kind != LOCATION_DATA) return false;
    Data *text = assembly_message(method_definition(method)->owner->assembly, key->parts[0]->data);
    if (!text || uses_resource_keys(builder)) text = key->parts[0]->data;
    builder->stack.count -= method->parameters.count;
    push_scalar(builder, new_data_address(builder->function, text, 0));
    return true;
}

const Intrinsic switch_intrinsics[] = {
    {"Pencil.Switches", "Settings", 0, list_switches, false},
    {"Pencil.Switches", "SourcePaths", 0, list_switches, true},
    {"Pencil.Switches", "Has", 1, ask_about_switch, false},
    {"Pencil.Switches", "IsOn", 1, ask_about_switch, true},
    {"System.SR", "GetResourceString", ANY_COUNT, message, 0},
    {"System.SR", "UsingResourceKeys", 0, using_resource_keys, 0},
    {"System.AppContext", "GetData", 1, get_data, 0},
    {"System.AppDomain", "GetData", 1, get_data, 0},
    {0},
};

// Zero if there is none.
static Token find_property(const Definition *owner, const char *name) {
    const Metadata *metadata = &owner->assembly->metadata;
    FOR_EACH_ROW (row, metadata_groups(metadata, owner->token, TABLE_PROPERTY))
        if (!strcmp(metadata_text(metadata, row, GROUP_NAME), name)) return row;
    return 0;
}

const Intrinsic *find_feature_switch(Frontend *frontend, const MethodDefinition *method) {
    static const uint8_t static_truth[] = {0, 0, ELEMENT_BOOLEAN}; // ECMA-335 II.23.2.1
    static const Intrinsic on = {.expand = fold_call, .detail = true};
    static const Intrinsic off = {.expand = fold_call, .detail = false};
    const Cursor *signature = &method->signature;
    if (!frontend->options.switches.count || method->replacement || strncmp(method->name, "get_", 4) != 0 ||
        signature->size != sizeof static_truth || memcmp(signature->bytes, static_truth, sizeof static_truth) != 0)
        return NULL;
    Token property = find_property(method->owner, method->name + 4);
    Cursor arguments;
    if (!property || !metadata_attribute(&method->owner->assembly->metadata, property,
                                         "FeatureSwitchDefinitionAttribute", &arguments))
        return NULL;
    Cursor name = cursor_blob(&arguments);
    FOR_EACH (setting, &frontend->options.switches) {
        if (strlen(setting.name) != name.size || memcmp(setting.name, name.bytes, name.size) != 0) continue;
        bool is_on = !strcasecmp(setting.value, "true");
        if (!is_on && strcasecmp(setting.value, "false") != 0) return NULL;
        const Assembly *assembly = method->owner->assembly;
        int truth = evaluate_switch_getter(assembly, method->token, setting.name, is_on);
        // The framework reads many of its switches through helpers, and those do mean what they say.
        if (truth == UNKNOWN_TRUTH && !assembly->is_framework) return NULL;
        return (truth == UNKNOWN_TRUTH ? is_on : truth) ? &on : &off;
    }
    return NULL;
}
