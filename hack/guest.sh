#!/usr/bin/env bash
# Writes what the node of NODE=vm boots from into a folder: vmlinuz, initramfs.cpio and root.img.
#
#   hack/guest.sh FOLDER AGENT
#
# Debian's packages are unpacked and not installed, so this needs no privilege, and runs none of their programs.
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

[[ $# == 2 ]] || die "usage: hack/guest.sh FOLDER AGENT"
folder=$1 agent=$2 files=$root/test/standin/vm/guest
PATH=$PATH:/usr/sbin
need mke2fs "sudo apt-get install e2fsprogs"

packages=(busybox-static containerd containernetworking-plugins iptables mount runc)
kernel=$(apt-cache depends linux-image-cloud-amd64 2>/dev/null | awk '/Depends: linux-image/ {print $2}') || true
[[ -n $kernel ]] || die "apt knows of no kernel for the guest. Run: sudo apt-get update"
release=${kernel#linux-image-}
debs=$cache/guest-$release

work=$(mktemp -d "$folder/guest.XXXXXX")
trap 'rm -rf "$work"' EXIT

# With an empty list of what is installed, apt fetches every dependency too.
fetch_packages() (
	say "Fetching the guest's packages"
	mkdir -p "$scratch/debs/partial"
	cd "$scratch/debs"
	options=(-qq -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
	apt-get "${options[@]}" -o Dir::State::status=/dev/null -o "Dir::Cache::archives=$PWD" \
		install --download-only --no-install-recommends "${packages[@]}"
	apt-get "${options[@]}" download "$kernel"
	mv -T "$scratch/debs" "$debs" || [[ -d $debs ]] # Another checkout may have been faster.
)

make_root() {
	local path
	for deb in "$debs"/*.deb; do dpkg-deb --extract "$deb" "$work/root"; done
	for program in kubelet kube-proxy; do
		path=$(tool $program)
		cp "$path" "$work/root/usr/bin/"
	done
	cp "$agent" "$work/root/usr/bin/agent"
	cp -r "$files/init" "$files/etc" "$work/root/"
	mkdir -p "$work"/root/{dev,proc,run,sys,tmp,var/log}
	ln -s /run "$work/root/var/run"

	# What the packages' own scripts would do.
	busybox depmod -b "$work/root" "$release"
	for name in iptables{,-save,-restore}; do ln -s xtables-legacy-multi "$work/root/usr/sbin/$name"; done
	ln -s /bin/busybox "$work/root/sbin/modprobe"
	for applet in $(busybox --list); do
		[[ -e $work/root/bin/$applet ]] || ln -s busybox "$work/root/bin/$applet"
	done

	cp "$work"/root/boot/vmlinuz-* "$folder/vmlinuz"
	mke2fs -q -t ext4 -O ^has_journal -d "$work/root" "$folder/root.img" 20G >/dev/null
}

# The initramfs holds only the drivers of the root disk.
make_initramfs() {
	local modules=lib/modules/$release
	mkdir -p "$work"/early/{bin,dev,root,"$modules"}
	cp "$work/root/bin/busybox" "$work/early/bin/"
	cp "$files/early-init" "$work/early/init"
	cp "$work/root/$modules"/kernel/drivers/{virtio/*,block/virtio_blk.ko} "$work/early/$modules/"
	busybox depmod -b "$work/early" "$release"
	(cd "$work/early" && find . | busybox cpio -o -H newc -R 0:0 2>/dev/null) >"$folder/initramfs.cpio"
}

(cached "$debs" fetch_packages >/dev/null) # In a subshell, because it sets a trap of its own.
say "Making the guest's disk"
make_root
make_initramfs
