#!/usr/bin/env bash
# Usage: chat_test.sh CHAT
# Two copies of the example greet each other, and both leave cleanly.
set -euo pipefail
chat=$1
heard=$(mktemp -d)
trap 'rm -r "$heard"' EXIT

# Says a line, and ends its input once it has heard one.
run() {
  local name=$1
  # shellcheck disable=SC2094 # The input waits for the output.
  {
    echo "hello from $name"
    for _ in {1..200}; do [[ -s $heard/$name ]] || sleep 0.05; done
  } | "$chat" lo 239.192.78.1:22900 >"$heard/$name"
}

run one &
run two
wait $!
diff "$heard/one" - <<<"hello from two"
diff "$heard/two" - <<<"hello from one"
