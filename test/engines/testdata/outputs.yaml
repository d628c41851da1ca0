# Prints the digest of every file that a run has left, and clears the volume for the next.
apiVersion: v1
kind: Pod
metadata: {generateName: outputs-}
spec:
  restartPolicy: Never
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
  containers:
  - name: outputs
    image: busybox
    imagePullPolicy: IfNotPresent
    command: [sh, -ec, "cd /data; sha256sum *.sorted digest; rm *.txt *.sorted digest"]
    volumeMounts: [{name: data, mountPath: /data}]
