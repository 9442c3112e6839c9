// A chat: what you type reaches every other copy of this program, and what they
// say is printed. It leaves the group at the end of its input.
//
// Usage: chat [INTERFACE [ADDRESS:PORT]]

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <iostream>
#include <string>

#include "absl/strings/escaping.h"
#include "nakwin/group.h"

namespace asio = boost::asio;

constexpr auto kAwait = asio::as_tuple(asio::use_awaitable);

asio::awaitable<void> Talk(nakwin::Group& group,
                           asio::posix::stream_descriptor input) {
  for (std::string text;;) {
    const auto [end, size] = co_await asio::async_read_until(
        input, asio::dynamic_buffer(text), '\n', kAwait);
    if (end) break;
    co_await group.AsyncSend(text.substr(0, size - 1), asio::use_awaitable);
    text.erase(0, size);
  }
  co_await group.AsyncLeave(asio::use_awaitable);
}

asio::awaitable<void> Listen(nakwin::Group& group) {
  nakwin::Batch batch;
  while (!std::get<0>(co_await group.AsyncReceive(batch, kAwait))) {
    for (const nakwin::Message line : batch) {
      std::cout << absl::Utf8SafeCHexEscape(std::string(line.text()))
                << std::endl;
    }
    if (batch.event()) std::clog << ToString(*batch.event()) << '\n';
  }
}

int main(int argc, char** argv) try {
  nakwin::GroupOptions options;
  if (argc > 1) options.interface = argv[1];
  if (argc > 2) options.group = argv[2];
  asio::io_context context;
  auto group = nakwin::Group::Join(context.get_executor(), options).value();

  const auto rethrow = [](const std::exception_ptr& error) {
    if (error) std::rethrow_exception(error);
  };
  asio::co_spawn(context, Talk(group, {context, STDIN_FILENO}), rethrow);
  asio::co_spawn(context, Listen(group), rethrow);
  context.run();
} catch (const std::exception& error) {
  std::cerr << "chat: " << error.what() << '\n';
  return 1;
}
