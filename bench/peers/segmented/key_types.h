// X(NumPy's name, the C++ type) for each type of key.
#pragma once
#include <cstdint>

#define EACH_KEY_TYPE(X) \
    X(int8, int8_t)      \
    X(uint8, uint8_t)    \
    X(int16, int16_t)    \
    X(int32, int32_t)    \
    X(int64, int64_t)    \
    X(void128, __int128) \
    X(float32, float)    \
    X(float64, double)
