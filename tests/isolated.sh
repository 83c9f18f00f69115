#!/bin/sh
# Runs a command in a network namespace that has only loopback, where the system allows one.
if unshare --map-root-user --net ip link set lo up 2>/dev/null; then
    exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
exec "$@"
