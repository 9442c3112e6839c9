#include "fuzz/harness.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {
  nakwin::fuzz::TestOneInput(std::as_bytes(std::span(data, size)));
  return 0;
}
