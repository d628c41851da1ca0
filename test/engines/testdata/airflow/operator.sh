AIRFLOW__CORE__EXECUTOR=LocalExecutor sh -e start.sh in_pods
