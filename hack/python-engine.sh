#!/usr/bin/env bash
# Prints the path of a folder that holds an engine from PyPI with a copy of this host's Python, after making it
# if the cache lacks it. The folder is laid out to be the /opt of an image.
#
#   hack/python-engine.sh airflow | dagster | prefect | snakemake | spark
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

declare -A requirements=(
	[airflow]="apache-airflow-core==3.3.2 apache-airflow-providers-cncf-kubernetes==12.0.0"
	[dagster]="dagster==1.13.27 dagster-k8s==0.29.27"
	[prefect]="prefect==3.9.9 prefect-kubernetes==0.8.1"
	[snakemake]="snakemake==9.27.2 snakemake-executor-plugin-kubernetes==0.5.1 snakemake-storage-plugin-fs==1.1.3"
	[spark]="pyspark==4.3.0"
)

copy_python() {
	local program library
	read -r program library < <(python3 -c 'import os, sys; print(sys.executable, os.path.dirname(os.__file__))')
	mkdir -p "$opt/bin" "$opt/lib/${library##*/}"
	cp -L "$program" "$opt/bin/python3"
	ln -s python3 "$opt/bin/python"
	tar -C "$library" -c --exclude={__pycache__,./site-packages,./test,'./config-*',./sitecustomize.py} . | tar -x -C "$opt/lib/${library##*/}"
	echo 'import site; site.addsitedir("/opt/packages")' >"$opt/lib/${library##*/}/sitecustomize.py"
}

fetch() {
	need python3 "sudo apt-get install python3-pip"
	opt=$scratch/opt
	copy_python
	# shellcheck disable=SC2086 # One word for each requirement.
	with_progress "Fetching $engine" python3 -m pip install --quiet --no-compile --no-warn-conflicts --root-user-action ignore --target "$opt/packages" ${requirements[$engine]}
	find "$opt/packages/bin" -maxdepth 1 -type f -exec sed -i '1s|^#!.*python.*|#!/opt/bin/python3|' {} + -exec mv -t "$opt/bin" {} +
	# An image keeps no times, so bytecode that is checked by time would be compiled again in every pod. Some files are not Python 3.
	python3 -W ignore -m compileall -qq -j 0 --invalidation-mode unchecked-hash -s "$scratch" -p / "$opt" || true
	mv -T "$opt" "$folder"
}

engine=${1:-}
[[ $# == 1 && -n ${requirements[$engine]:-} ]] || die "usage: hack/python-engine.sh airflow | dagster | prefect | snakemake | spark"
folder=$cache/$engine-$(sha256 <<<"${requirements[$engine]}" | cut -c -12)
cached "$folder" fetch
