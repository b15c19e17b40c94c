# shellcheck shell=bash
# What the test clusters share. Source it.

skip() {
  echo "skipped here: $*"
  exit 0
}

need() {
  local program
  for program in "$@"; do command -v "$program" >/dev/null || skip "$program is not installed"; done
}

# isolate ARGUMENT...: starts the calling script again with a network, a host name and processes of its own, so that
# its servers cannot be reached and all end with it. It then has an empty /run, and a folder $scratch within that.
isolate() {
  need unshare ip
  if (($$ != 1)); then
    local apart=(unshare --net --uts --ipc --pid --mount-proc --fork --kill-child)
    "${apart[@]}" true 2>/dev/null || skip "this user may not make namespaces"
    exec "${apart[@]}" "$0" "$@"
  fi
  mount -t tmpfs -o mode=755 tmpfs /run
  ip link set lo up
  scratch=/run/cluster
  mkdir -m 755 "$scratch"
}

# name_hosts LINE...: the whole of /etc/hosts, beside localhost.
name_hosts() {
  printf '%s\n' "127.0.0.1 localhost" "$@" >"$scratch/hosts"
  mount --bind "$scratch/hosts" /etc/hosts
}
