#include <future>
#include <iostream>
#include <string>

static std::string answer(std::string line) {
    auto moves = line.find("\"legal_moves\"");
    if (moves == std::string::npos) return "{}";
    line.resize(line.find("\"]", moves));
    return "{\"move\":" + line.substr(line.rfind('"')) + "\"}";
}

int main() {
    for (std::string line; std::getline(std::cin, line);)
        std::cout << std::async(std::launch::async, answer, line).get() << std::endl;
}
