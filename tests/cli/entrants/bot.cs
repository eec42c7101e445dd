#:property PublishAot=false
using System.Text.Json.Nodes;

while (Console.ReadLine() is string line)
{
    var moves = JsonNode.Parse(line)!["legal_moves"]?.AsArray();
    Console.WriteLine(moves is null ? "{}" : $"{{\"move\":{moves[^1]!.ToJsonString()}}}");
}
