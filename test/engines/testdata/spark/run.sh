cat >spark.conf <<END
spark.master k8s://https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT
spark.kubernetes.namespace $NAMESPACE
spark.kubernetes.container.image spark:dev
spark.kubernetes.executor.volumes.persistentVolumeClaim.data.mount.path /data
spark.kubernetes.executor.volumes.persistentVolumeClaim.data.options.claimName data
spark.kubernetes.executor.useDriverPodIP false
spark.driver.host $DRIVER_IP
spark.driver.bindAddress 0.0.0.0
spark.driver.port 8080
spark.driver.blockManager.port 8081
spark.executor.instances 3
spark.executor.cores 8
spark.executor.memory 1g
spark.scheduler.minRegisteredResourcesRatio 1
spark.task.maxFailures 1
spark.ui.enabled false
END
SPARK_HOME=/opt/packages/pyspark SPARK_LOCAL_IP=127.0.0.1 /opt/packages/pyspark/bin/spark-submit --properties-file spark.conf records.py
