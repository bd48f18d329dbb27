#!/usr/bin/env bash
# Builds the images that the tests need, with no image registry: the official ones get stand-ins
# made of Debian's packages. Needs root and debootstrap.
set -euo pipefail
cd "$(dirname "$0")/../.."

base() {
  root=$(mktemp -d)
  trap 'rm -rf --one-file-system "$root"' EXIT
  chmod 755 "$root"
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  debootstrap --variant=minbase --include=ca-certificates,python3,python3-venv \
    bookworm "$root" "$mirror" >/dev/null
  rm "$root"/var/cache/apt/archives/*.deb
  echo force-unsafe-io > "$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
  # pip must trust what this machine trusts, to reach the same package index.
  cp /etc/ssl/certs/ca-certificates.crt "$root/etc/host-certificates.crt"
  tar -C "$root" -c . | docker import \
    --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' \
    --change 'ENV PIP_CERT=/etc/host-certificates.crt' - axit-stand-in-base
}

docker image inspect axit-stand-in-base &>/dev/null || base

docker build --quiet --tag axit-stand-in-services tests/compose/services & services=$!
docker build --quiet --tag axit-test --build-arg BASE=axit-stand-in-base . & server=$!
make worker-image AXIT_WORKER_IMAGE=axit-test-worker BASE=axit-stand-in-base >/dev/null
wait $services
wait $server
