// fault_schedules FIRST_SEED COUNT

#include <cstdint>
#include <iostream>
#include <string>

#include "absl/strings/numbers.h"
#include "faults/schedule.h"

int main(int argc, char** argv) {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  if (argc != 3 || !absl::SimpleAtoi(argv[1], &first) ||
      !absl::SimpleAtoi(argv[2], &count)) {
    std::cerr << "usage: fault_schedules FIRST_SEED COUNT\n";
    return 2;
  }
  std::uint64_t failures = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const std::string broken = nakwin::sim::RunSchedule(seed);
    if (broken.empty()) continue;
    ++failures;
    std::cout << "broken: " << broken << "; replay with: fault_schedules "
              << seed << " 1" << std::endl;
  }
  std::cout << failures << " of " << count << " schedules broke a promise\n";
  return failures == 0 ? 0 : 1;
}
