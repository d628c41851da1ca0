snakemake --executor kubernetes --kubernetes-namespace "$NAMESPACE" --kubernetes-persistent-volumes data:/data \
	--container-image snakemake:dev --default-storage-provider fs --default-storage-prefix /data \
	--jobs 2 --cores 8 --scheduler greedy --seconds-between-status-checks 1 --forceall --config records="$RECORDS" "$@"
