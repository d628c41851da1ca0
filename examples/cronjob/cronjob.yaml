# An ordinary CronJob. It asks for 1Gi, and sorts 300,000 lines in far less.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
spec:
  schedule: "* * * * *"
  jobTemplate:
    spec:
      template:
        metadata:
          labels: {app: report}
        spec:
          restartPolicy: Never
          containers:
          - name: report
            image: busybox
            imagePullPolicy: IfNotPresent
            command: [sh, -c, "seq 300000 | sort -r | tail -n 1"]
            resources:
              requests: {memory: 1Gi, cpu: 500m}
              limits: {memory: 1Gi}
