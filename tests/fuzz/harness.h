// What all the fuzzers share.

#ifndef NAKWIN_TESTS_FUZZ_HARNESS_H_
#define NAKWIN_TESTS_FUZZ_HARNESS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "nakwin/pgm/batch.h"

namespace nakwin::fuzz {

using Buffer = std::vector<std::byte>;

// Each fuzzer defines this, and libFuzzer calls it.
void TestOneInput(Bytes input);

// A copy that ends where its allocation does, so that ASan sees an overrun.
inline Buffer Copy(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

// Aborts, which makes libFuzzer keep the input, unless the rule holds.
void Require(bool holds, const char* rule);

// Makes the checksum right, if the packet is long enough to have one.
void MendChecksum(std::span<std::byte> packet);

}  // namespace nakwin::fuzz

#endif  // NAKWIN_TESTS_FUZZ_HARNESS_H_
