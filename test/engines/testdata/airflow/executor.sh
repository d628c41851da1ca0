cat >worker.yaml <<END
apiVersion: v1
kind: Pod
metadata: {name: worker}
spec:
  restartPolicy: Never
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
  containers:
  - name: base
    image: airflow:dev
    env:
    - {name: AIRFLOW__CORE__DAGS_FOLDER, value: /data/pipeline}
    - {name: AIRFLOW__CORE__EXECUTION_API_SERVER_URL, value: "http://$DRIVER_IP:8080/execution/"}
    - {name: AIRFLOW__LOGGING__BASE_LOG_FOLDER, value: /data/airflow/logs}
    volumeMounts: [{name: data, mountPath: /data}]
    resources: {requests: {cpu: "4", memory: 2Gi}, limits: {memory: 2Gi}}
END
export AIRFLOW__CORE__EXECUTOR=KubernetesExecutor
export AIRFLOW__KUBERNETES_EXECUTOR__NAMESPACE=$NAMESPACE AIRFLOW__KUBERNETES_EXECUTOR__POD_TEMPLATE_FILE=$PWD/worker.yaml
sh -e start.sh on_workers
