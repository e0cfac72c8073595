// Enough of JSON to read a .deps.json, since a program need not carry System.Text.Json.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Pencil;

/// <summary>A text, or an object with members. Any other value is read, and then has neither.</summary>
sealed class JsonValue
{
    const int DeepestNesting = 64;

    public string? Text;
    public readonly List<(string Name, JsonValue Value)> Members = [];

    /// <summary>An empty value if there is no such member.</summary>
    public JsonValue this[string name] => Members.Find(member => member.Name == name).Value ?? new();

    /// <summary>Throws a FormatException if the text is no JSON.</summary>
    public static JsonValue Parse(ReadOnlySpan<char> text) => Read(ref text, 0);

    static JsonValue Read(ref ReadOnlySpan<char> rest, int depth)
    {
        var value = new JsonValue();
        Require(depth < DeepestNesting);
        if (Take(ref rest, '"'))
        {
            value.Text = ReadText(ref rest);
        }
        else if (Take(ref rest, '{'))
        {
            for (bool isFirst = true; !Take(ref rest, '}'); isFirst = false)
            {
                Require((isFirst || Take(ref rest, ',')) && Take(ref rest, '"'));
                string name = ReadText(ref rest);
                Require(Take(ref rest, ':'));
                value.Members.Add((name, Read(ref rest, depth + 1)));
            }
        }
        else if (Take(ref rest, '['))
        {
            for (bool isFirst = true; !Take(ref rest, ']'); isFirst = false)
            {
                Require(isFirst || Take(ref rest, ','));
                Read(ref rest, depth + 1);
            }
        }
        else
        {
            int length = rest.IndexOfAny(',', '}', ']');
            Require(length > 0);
            rest = rest[length..];
        }
        return value;
    }

    // From after the opening quote.
    static string ReadText(ref ReadOnlySpan<char> rest)
    {
        var text = new StringBuilder();
        for (char next; (next = Next(ref rest)) != '"'; text.Append(next))
        {
            if (next != '\\')
                continue;
            next = Next(ref rest);
            if ("bfnrt".IndexOf(next) is >= 0 and int index)
            {
                next = "\b\f\n\r\t"[index];
            }
            else if (next == 'u')
            {
                Require(rest.Length >= 4);
                next = (char)ushort.Parse(rest[..4], NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture);
                rest = rest[4..];
            }
        }
        return text.ToString();
    }

    static char Next(ref ReadOnlySpan<char> rest)
    {
        Require(!rest.IsEmpty);
        char next = rest[0];
        rest = rest[1..];
        return next;
    }

    static bool Take(ref ReadOnlySpan<char> rest, char wanted)
    {
        rest = rest.TrimStart();
        bool isThere = rest.StartsWith(wanted);
        if (isThere)
            rest = rest[1..];
        return isThere;
    }

    static void Require(bool holds)
    {
        if (!holds)
            throw new FormatException("The file is not valid JSON.");
    }
}
