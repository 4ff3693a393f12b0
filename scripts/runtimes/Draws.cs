using System;
using System.Globalization;

/// <summary>Draws from System.Random.</summary>
static class Draws
{
    static void Main(string[] arguments)
    {
        var random = new Random(int.Parse(arguments[1]));
        var bytes = new byte[1];
        for (int round = 0; round < 200; round++)
        {
            Console.WriteLine(random.Next());
            Console.WriteLine(random.NextDouble().ToString("G17", CultureInfo.InvariantCulture));
            Console.WriteLine(random.Next(1, 6));
            Console.WriteLine(random.Next(7));
            Console.WriteLine(random.Next(-5, 1500000000));
            Console.WriteLine(random.Next(-2000000000, 2000000000));
            random.NextBytes(bytes);
            Console.WriteLine(bytes[0]);
        }
    }
}
