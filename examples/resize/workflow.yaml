# One task that declares what its hungriest moment might need, and spends most of its life far below that.
apiVersion: snug.dev/v1alpha1
kind: Workflow
metadata:
  name: resize
spec:
  application: resize
  templates:
  - name: phases
    container:
      image: busybox
      imagePullPolicy: IfNotPresent
      resources: {requests: {memory: 1Gi}}
      command:
      - sh
      - -ec
      - |
        # dd keeps what it is fed in memory: so many steps of 20 MiB, a second apart, and then a pause.
        phase() {
          (for step in $(seq $1); do head -c 20971520 /dev/zero; sleep 1; done; sleep $2) |
            dd of=/dev/null bs=$(($1 * 20 + 1))M iflag=fullblock
        }
        phase 6 60
        phase 30 15
        phase 3 120
  tasks:
  - {name: phases, template: phases}
