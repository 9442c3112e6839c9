nakwin_add_library(window
  backoff/backoff_policy.cc
  backoff/backoff_timer.cc
  backoff/delays.cc
  backoff/units.cc
  window/gap_tracker.cc
  window/gaps.cc
  window/nak_delays.cc
  window/printing.cc
  window/retransmit_scheduler.cc
)
target_link_libraries(nakwin_window
  PUBLIC absl::status absl::statusor
  PRIVATE absl::btree absl::strings absl::time)

if(NAKWIN_WINDOW_ONLY)
  return()
endif()

nakwin_add_library(asio
  asio/asio_window_core.cc
  asio/async_pause.cc
)
target_link_libraries(nakwin_asio
  PUBLIC nakwin::window Boost::headers Threads::Threads
  PRIVATE absl::cleanup)

nakwin_add_library(pgm
  pgm/context.cc
  pgm/event.cc
  pgm/member.cc
  pgm/member_options.cc
  pgm/policy.cc
  pgm/policy_file.cc
  pgm/policy_keys.cc
  pgm/receive/member_repair.cc
  pgm/receive/reassembler.cc
  pgm/receive/receiver.cc
  pgm/receive/reporter.cc
  pgm/receive/stream.cc
  pgm/send/packetizer.cc
  pgm/send/path.cc
  pgm/send/rate_control.cc
  pgm/send/repeater.cc
  pgm/send/roster.cc
  pgm/send/source.cc
  pgm/send/transmitter.cc
  pgm/wire/checksum.cc
  pgm/wire/packet_parser.cc
  pgm/wire/packet_writer.cc
)
target_link_libraries(nakwin_pgm
  PUBLIC nakwin::window
  PRIVATE absl::btree absl::flat_hash_map absl::str_format absl::strings tomlplusplus::tomlplusplus)

nakwin_add_library(group
  net/datagram_io.cc
  net/driver.cc
  net/group.cc
  net/operations.cc
  net/placement.cc
  net/sockets.cc
)
target_link_libraries(nakwin_group
  PUBLIC nakwin::asio nakwin::pgm
  PRIVATE absl::strings)
