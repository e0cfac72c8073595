#include "frontend/reach/rare-members.h"

#include "frontend/load/definitions.h"

#define CORE "System.Private.CoreLib"
#define HTTP "System.Net.Http", "System.Net.Http"
#define XML "System.Private.Xml", "System.Xml"

const RareMember rare_members[] = {
    // These list the fields of an attribute, and so lead to every kind of constant.
    {CORE, "System", "Attribute", "Equals"},
    {CORE, "System", "Attribute", "GetHashCode"},
    {CORE, "System", "RuntimeType", "TryChangeTypeSpecial"},
    {CORE, "System", "RuntimeType", "ValidateGenericArguments"},
    {CORE, "System.Reflection", "RuntimeParameterInfo", "GetDefaultValueFromCustomAttributeData"},
    {CORE, "System.Reflection.Emit", "TypeBuilderInstantiation", "MakeGenericType"},
    // What runs only once an EventListener is there, though no test of IsEnabled is seen to guard it.
    {CORE, "System.Diagnostics.Tracing", "EventSource", "SendManifest"},
    {CORE, "System.Diagnostics.Tracing", "EventSource", "ToString"},
    {CORE, "System.Runtime.CompilerServices", "AsyncTaskMethodBuilder`1", "CreateDebugFinalizableAsyncStateMachineBox"},
    {"pencil-stubs", "Pencil", "EventSources", "SetUp"},
    {"pencil-stubs", "Pencil", "EventSources", "Wake"},
    // Every number and every generic collection has these, mostly for old code.
    {CORE, "System", "IConvertible", NULL},
    {CORE, "System", "IUtf8SpanFormattable", NULL},
    {CORE, "System.Collections", "IDictionary", NULL},
    {CORE, "System.Collections", "IList", NULL},
    {CORE, "System.Collections", "IStructuralComparable", NULL},
    {CORE, "System.Collections", "IStructuralEquatable", NULL},
    // Engines that an option chooses.
    {"System.Linq.Expressions", "System.Linq.Expressions.Interpreter", "LightCompiler", ".ctor"},
    {"System.Linq.Expressions", "System.Linq.Expressions.Interpreter", "LightCompiler", "CompileTop"},
    {"System.Linq.Expressions", "System.Linq.Expressions.Interpreter", "LightDelegateCreator", "CreateDelegate"},
    {"System.Text.RegularExpressions", "System.Text.RegularExpressions.Symbolic", "SymbolicRegexRunnerFactory",
     ".ctor"},
    {"System.Text.RegularExpressions", "System.Text.RegularExpressions.Symbolic", "SymbolicRegexRunnerFactory",
     "CreateInstance"},
    // An XML file may name a DTD, and that may lie on the network.
    {XML, "XmlDownloadManager", "GetNonFileStreamAsync"},
    {XML, "XmlTextReaderImpl", "ParseDtd"},
    {XML, "XmlTextReaderImpl", "ProcessDtdFromParserContext"},
    {HTTP, "AuthenticationHelper", "SendWithAuthAsync"},
    {HTTP, "AuthenticationHelper", "SendWithNtAuthAsync"},
    {HTTP, "HttpConnectionPool", "EstablishSocksTunnel"},
    {HTTP, "HttpConnectionPool", "TrySendUsingHttp3Async"},
    {"System.Net.Quic", "System.Net.Quic", "QuicListener", "ListenAsync"},
    {"System.Diagnostics.Process", "System.Diagnostics", "Process", "ResolveExecutableForShellExecute"},
    {0},
};

static bool is_listed(const Method *method, bool as_interface) {
    const Type *owner = method->owner;
    if (!(method->flags & METHOD_IS_FRAMEWORK) || owner->enclosing || !owner->name_space) return false;
    for (const RareMember *row = rare_members; row->type; row++)
        if (row->type[0] == owner->name[0] && !row->method == as_interface && !strcmp(row->type, owner->name) &&
            (as_interface || !strcmp(row->method, method->name)) && !strcmp(row->name_space, owner->name_space))
            return true;
    return false;
}

bool is_rare_method(const Method *method) { return is_listed(method, false); }

bool is_rare_target(const Method *selector, const Method *target) {
    return (target->flags & METHOD_IS_FRAMEWORK) && selector->owner->kind == TYPE_INTERFACE &&
           is_listed(selector, true);
}
