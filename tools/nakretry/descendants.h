// Finds all that a run has started. A process group would be the usual handle,
// but only one group at a time may read the terminal, and a daemon leaves its
// group. So the command stays in ours, and we follow parentage instead.

#ifndef NAKWIN_TOOLS_NAKRETRY_DESCENDANTS_H_
#define NAKWIN_TOOLS_NAKRETRY_DESCENDANTS_H_

#include <sys/types.h>

#include <set>

namespace nakretry {

// From now on a descendant whose parent ends becomes our child, not init's.
void AdoptOrphans();

// The processes below this one, less `spared` and those below them.
std::set<pid_t> Descendants(const std::set<pid_t>& spared = {});

}  // namespace nakretry

#endif  // NAKWIN_TOOLS_NAKRETRY_DESCENDANTS_H_
