#!/usr/bin/env bash
# Two Ray nodes of one CPU each. Run it in new namespaces: Ray asks for clouds' metadata addresses,
# and this network has no route out. Each node sees an empty disk of its own in place of $1.
set -euo pipefail
hidden=$1
ip link set lo up
ip address add 10.9.0.1/32 dev lo
ip address add 10.9.0.2/32 dev lo
[ -z "$(ip route show default)" ]
export GRPC_ENABLE_FORK_SUPPORT=0 GLOO_SOCKET_IFNAME=lo TMPDIR=$hidden HOME=$hidden

node() {
  unshare --mount bash -ec 'mount -t tmpfs tmpfs "$0"; cd "$0"; exec ray start "$@"' "$hidden" \
    --num-cpus 1 --object-store-memory 100000000 --disable-usage-stats "$@"
}
node --head --node-ip-address 10.9.0.1 --include-dashboard false --temp-dir "$hidden/ray"
node --address 10.9.0.1:6379 --node-ip-address 10.9.0.2
echo "The nodes are up."
exec sleep infinity
