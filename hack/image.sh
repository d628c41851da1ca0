#!/usr/bin/env bash
# Builds an image without a container engine, and prints the path of its archive,
# which `hack/cluster.sh load` takes.
#
#   hack/image.sh snug                 snug:dev
#   hack/image.sh busybox              busybox:latest
#   hack/image.sh pause                pause:dev, which a real runtime starts for each pod
#   hack/image.sh bwa                  snug-bwa:dev, with bwa, samtools and wgsim
#   hack/image.sh montage              snug-montage:dev
#   hack/image.sh java                 snug-java:dev
#   hack/image.sh NAME:TAG PROGRAM...  any other programs; PATH=PROGRAM puts one, or a whole folder, at PATH
#
# All but the first hold this host's busybox and programs in /bin, with their libraries.
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

from_programs() {
	[[ $(uname) == Linux ]] || die "$1 is made of this host's programs, so it needs Linux"
	need busybox "sudo apt-get install busybox-static"
	image_tool programs "$1" "$archive" "${@:2}"
}

montage_programs() {
	need dpkg-query "use Debian or Ubuntu"
	dpkg-query --listfiles montage | grep '^/usr/bin/m'
}

name=${1:-}
archive=$root/bin/images/${name//[^[:alnum:]]/-}.tar
mkdir -p "$root/bin/images"
case $name in
snug)
	programs=$(build_for_image "$(go env GOHOSTARCH)")
	image_tool snug snug:dev "$archive" "$programs"
	;;
busybox) from_programs busybox:latest ;;
pause) image_tool pause pause:dev "$archive" ;;
bwa)
	need bwa "sudo apt-get install bwa samtools"
	need samtools "sudo apt-get install samtools"
	from_programs snug-bwa:dev bwa samtools wgsim
	;;
montage)
	need mProject "sudo apt-get install montage"
	programs=$(montage_programs)
	# shellcheck disable=SC2086 # One word for each program.
	from_programs snug-montage:dev $programs
	;;
java) from_programs snug-java:dev "/opt/java=$(java_home)" ;;
*:*) from_programs "$@" ;;
*) die "usage: hack/image.sh snug | busybox | pause | bwa | montage | java | NAME:TAG PROGRAM..." ;;
esac
echo "$archive"
