# sort.sh PART RECORDS writes one part of synthetic records, and sorts it in memory.
set -eo pipefail
seq "$2" | rev | sed "s/\$/ of part $1, in a pipeline that sorts synthetic records/" >"$1.txt"
sort -o "$1.sorted" "$1.txt"
