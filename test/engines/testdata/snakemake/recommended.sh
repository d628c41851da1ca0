mkdir -p snug
test -e snug/config.yaml || snug recommend /data/benchmarks -o snakemake >snug/config.yaml
cat snug/config.yaml
sh run.sh --workflow-profile snug
