// Turns batches into output: checks a file or formats lines, and writes them.
// Its calls block, so they belong on a worker.

#ifndef NAKWIN_TOOLS_NAKCAST_SINK_H_
#define NAKWIN_TOOLS_NAKCAST_SINK_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "nakcast/failure.h"
#include "nakcast/output.h"
#include "nakcast/stream_format.h"
#include "nakwin/pgm/batch.h"

namespace nakwin::nakcast {

class Sink {
 public:
  struct Result {
    MaybeFailure failure;
    // The totals so far.
    std::uint64_t bytes = 0;
    std::optional<std::uint64_t> announced_size;
    // Of a file that is whole and verified.
    std::optional<std::string> hash;
  };

  Sink(Output output, bool lines) : output_(std::move(output)), lines_(lines) {}

  // Only the last batch may have an event. If that ends a stream, the output
  // is also verified and flushed.
  Result Write(std::span<const Batch> batches);
  MaybeFailure Publish();

 private:
  MaybeFailure GatherFile(const Batch& batch);
  MaybeFailure GatherLines(const Batch& batch);
  MaybeFailure WriteGathered();
  MaybeFailure FinishStream();

  Output output_;
  bool lines_;
  FileChecker checker_;
  std::vector<Bytes> pieces_;
  std::string text_;
  std::uint64_t bytes_ = 0;
};

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_SINK_H_
