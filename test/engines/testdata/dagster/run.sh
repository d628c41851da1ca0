export DAGSTER_HOME=/data/dagster
mkdir -p $DAGSTER_HOME
echo 'telemetry: {enabled: false}' >$DAGSTER_HOME/dagster.yaml
cat >run.yaml <<END
ops: {sort: {config: {records: $RECORDS}}}
execution:
  config:
    job_image: dagster:dev
    image_pull_policy: IfNotPresent
    job_namespace: $NAMESPACE
    max_concurrent: 2
    volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    volume_mounts: [{name: data, mountPath: /data}]
END
dagster job execute --python-file records.py --job records --config run.yaml
