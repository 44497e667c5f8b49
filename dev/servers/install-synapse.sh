#!/bin/sh
# Installs Debian's Synapse into a folder of its own, leaving the machine's packages alone: only Debian unstable has it.
# Usage: install-synapse.sh FOLDER. FOLDER appears only once it is whole.
set -eu
PATH=$PATH:/usr/sbin:/sbin
root=$1
draft=$root.partial

# The lock goes when its last holder does, so a second caller waits and a killed one blocks nobody.
exec 9>"$root.lock"
flock 9
[ -d "$root" ] && exit 0

rm -rf --one-file-system "$draft"
# debootstrap mounts /proc in the folder. In a mount namespace of its own, no mount outlives an install that is cut short.
isolated=$(unshare --mount true 2>/dev/null && echo 'unshare --mount' || true)
$isolated debootstrap --variant=minbase sid "$draft"
printf '#!/bin/sh\nexit 101\n' >"$draft/usr/sbin/policy-rc.d"
chmod +x "$draft/usr/sbin/policy-rc.d"
cp --remove-destination -L /etc/hosts /etc/resolv.conf "$draft/etc/"
DEBIAN_FRONTEND=noninteractive chroot "$draft" sh -ec '
  apt-get install -y --no-install-recommends matrix-synapse
  apt-get clean
  python3 -c "import synapse.app.homeserver"'
mv "$draft" "$root"
