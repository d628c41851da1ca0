#!/usr/bin/env bash
# Records the bundled traces of real programs: hack/record/record.sh [montage] [bwa]
#
# The inputs are generated. The programs and the measurements are real.
# Both traces together take about two minutes of CPU.
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/../lib.sh"

snug=${SNUG:-$root/bin/snug}
[[ -x $snug ]] || die "$snug is not built. To build it: make build"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# step TYPE ITEM [FLAG...] -- COMMAND... records the task TYPE-ITEM, or TYPE if ITEM is empty.
step() {
	local type=$1 item=$2
	shift 2
	"$snug" record --file "$work/$application.csv" --application "$application" --run "$run" \
		--type "$type" --task "$type${item:+-$item}" "$@" 2>"$work/log" ||
		die "$type failed in $run: $(tail -n 5 "$work/log")"
}

# start_run NAME moves to an empty folder.
start_run() {
	run=$application-$1
	say "recording $run"
	cd "$work" && rm -rf run && mkdir run && cd run
}

# shellcheck source=hack/record/montage.sh
source "$root/hack/record/montage.sh"
# shellcheck source=hack/record/bwa.sh
source "$root/hack/record/bwa.sh"

(($#)) || set -- montage bwa
for application in "$@"; do
	[[ $application == montage || $application == bwa ]] || die "there is no pipeline named $application"
	"record_$application"
	# Converting drops the columns that stayed empty.
	"$snug" convert "$work/$application.csv" >"$work/converted.csv"
	cp "$work/converted.csv" "$root/internal/eval/bundled/recorded/$application.csv"
done
