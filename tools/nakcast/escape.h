// Makes any bytes safe to put on a terminal or in JSON.

#ifndef NAKWIN_TOOLS_NAKCAST_ESCAPE_H_
#define NAKWIN_TOOLS_NAKCAST_ESCAPE_H_

#include <string>
#include <string_view>

namespace nakwin::nakcast {

// Keeps printable UTF-8 and the characters in `keep`. Every other byte becomes
// \xNN: control characters, those that reorder text, and invalid UTF-8.
std::string Printable(std::string_view text, std::string_view keep = "");

// The printable form of `text` as a quoted JSON string.
std::string JsonString(std::string_view text);

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_ESCAPE_H_
