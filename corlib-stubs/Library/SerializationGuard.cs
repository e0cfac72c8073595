// While a DataSet reads its objects, the class library refuses to write files or start processes. Every program that
// does either asks, so the check is linked only into those that can raise the guard.
using System;
using System.Runtime.Serialization;

namespace Pencil;

static class SerializationGuard
{
    const string Setting = "Switch.System.Runtime.Serialization.SerializationGuard";

    public static unsafe delegate*<string, void> Check;

    public static unsafe bool Install()
    {
        Check = &Refuse;
        return !AppContext.TryGetSwitch(Setting, out bool isOn) || isOn;
    }

    static void Refuse(string action)
    {
        string permission = Setting + "." + action;
        if (!GuardedActions.DeserializationInProgress || (AppContext.TryGetSwitch(permission, out bool isOn) && isOn))
            return;
        throw new SerializationException(
            SR.Format(SR.GetResourceString("Serialization_DangerousDeserialization_Switch"), permission));
    }
}

[Alias("System.LocalAppContextSwitches")]
static class GuardSwitch
{
    /// <summary>Only the start of a deserialization reads this switch, so reading it installs the check.</summary>
    public static bool SerializationGuard { [Replace] get => Pencil.SerializationGuard.Install(); }
}

[Alias("System.Runtime.Serialization.SerializationInfo")]
static unsafe class GuardedActions
{
    public static extern bool DeserializationInProgress { get; }

    [Replace]
    public static void ThrowIfDeserializationInProgress(string switchSuffix, ref int cachedValue)
    {
        if (SerializationGuard.Check != null)
            SerializationGuard.Check(switchSuffix);
    }
}
