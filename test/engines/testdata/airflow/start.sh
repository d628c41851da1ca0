# start.sh DAG starts Airflow, and waits for one run of the DAG.
export AIRFLOW_HOME=/data/airflow AIRFLOW__CORE__DAGS_FOLDER=/data/pipeline AIRFLOW__CORE__LOAD_EXAMPLES=false
export AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS=true AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION=false AIRFLOW__CORE__PARALLELISM=2
export AIRFLOW__API_AUTH__JWT_SECRET=this-key-is-only-for-a-test-and-is-as-long-as-the-algorithm-wants-it-to-be
if ! test -e $AIRFLOW_HOME/airflow.db; then
	airflow db migrate
	airflow dags reserialize
fi
airflow api-server --host 0.0.0.0 --port 8080 &
api=http://127.0.0.1:8080/api/v2
until wget -qO- $api/version 2>/dev/null; do sleep 1; done
airflow scheduler --skip-serve-logs &

run=run-$(date +%s)
wget -qO- --header 'Content-Type: application/json' "$api/dags/$1/dagRuns" \
	--post-data "{\"dag_run_id\": \"$run\", \"logical_date\": null, \"conf\": {\"records\": $RECORDS}}"
until wget -qO- "$api/dags/$1/dagRuns/$run" | grep -Eo '"state":"(success|failed)"' >state; do sleep 2; done
grep success state
