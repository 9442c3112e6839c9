#include <nakwin/group.h>

#include <boost/asio/io_context.hpp>
#include <iostream>

int main() {
  boost::asio::io_context context;
  nakwin::GroupOptions options;
  options.ttl = 0;
  auto group = nakwin::Group::Join(context.get_executor(), options);
  std::cout << group.status() << '\n';
  return group.ok() && !group->TrySend("hello") ? 0 : 1;
}
