# Synthetic, in the shape that version 0.5 of Snakemake's Kubernetes executor gives a job whose "scale" is 0.
apiVersion: v1
kind: Pod
metadata:
  name: snakejob-6f1c0e52-8a3b-5d47-9c10-2b7e4f9a1d33-q8w2z
  labels:
    job-name: snakejob-6f1c0e52-8a3b-5d47-9c10-2b7e4f9a1d33
    batch.kubernetes.io/job-name: snakejob-6f1c0e52-8a3b-5d47-9c10-2b7e4f9a1d33
spec:
  restartPolicy: Never
  volumes: [{name: workdir, emptyDir: {}}]
  containers:
  - name: snakemake
    image: tools:1
    command: [/bin/sh]
    args:
    - -c
    - python -m snakemake --snakefile 'workflow/variants.smk' --target-jobs 'align:sample=s4' --allowed-rules 'align' --cores 'all' --attempt 1 --force
    workingDir: /workdir
    env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: 0b9d1c1e-5f0a-4c57-8a39-7d2c6f3e4b11, key: token}}}]
    resources: {requests: {memory: 4000M, cpu: 950m}, limits: {memory: 4000M}}
    volumeMounts: [{name: workdir, mountPath: /workdir}]
