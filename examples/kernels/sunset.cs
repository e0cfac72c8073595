// Draws on the framebuffer, and waits for a key.
//
// PENCIL_QEMU_FLAGS='-display gtk' pencil run --target uefi examples/kernels/sunset.cs
using System;
using Pencil.Metal;

var screen = Framebuffer.Open();
int width = screen.Width, height = screen.Height;

for (int y = 0; y < height; y++)
    screen.Row(y).Fill(screen.Color((byte)(255 * y / height), (byte)(128 * y / height), 96));

int radius = height / 6;
for (int y = -radius; y <= radius; y++)
{
    int half = (int)Math.Sqrt(radius * radius - y * y);
    screen.Fill(width / 2 - half, height / 2 + y, 2 * half, 1, screen.Color(255, 224, 128));
}

// Ranges of hills, from the farthest to the nearest.
for (int range = 1; range <= 3; range++)
{
    uint shade = screen.Color((byte)(120 - 36 * range), (byte)(64 - 16 * range), (byte)(112 - 24 * range));
    for (int x = 0; x < width; x++)
    {
        double ridge = 0.55 + 0.1 * range + 0.04 * Math.Sin(x * 0.004 * range + range) + 0.01 * Math.Sin(x * 0.031);
        screen.Fill(x, (int)(ridge * height), 1, height, shade);
    }
}

Console.WriteLine($"Drew {width} by {height} pixels. Press a key.");
Console.ReadKey(intercept: true);
