export DAGSTER_HOME=/data/dagster
mkdir -p $DAGSTER_HOME
# The executor takes its pods' settings from the run launcher.
cat >$DAGSTER_HOME/dagster.yaml <<END
telemetry: {enabled: false}
run_launcher:
  module: dagster_k8s
  class: K8sRunLauncher
  config:
    job_image: dagster:dev
    job_namespace: $NAMESPACE
    image_pull_policy: IfNotPresent
    service_account_name: default
    dagster_home: $DAGSTER_HOME
    instance_config_map: pipeline
    volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    volume_mounts: [{name: data, mountPath: /data}]
END
echo "{ops: {sort: {config: {records: $RECORDS}}}, execution: {config: {max_concurrent: 1}}}" >run.yaml
dagster job execute --python-file "$PWD/records.py" --job records --config run.yaml
