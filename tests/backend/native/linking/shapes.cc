// C++, compiled twice under two names, so that its inline functions and their variables come in COMDAT groups.
#include <stdexcept>
#include <string>

inline int &counter() {
    static int count;
    return count;
}

template <typename T> __attribute__((noinline)) T checked(T value) {
    if (value < 0) throw std::out_of_range("below " + std::to_string(++counter()));
    return value;
}

extern "C" int NAME(int value) {
    try {
        return checked(value);
    } catch (const std::exception &error) {
        return std::stoi(std::string(error.what()).substr(6));
    }
}
