apiVersion: snug.dev/v1alpha1
kind: Workflow
metadata:
  name: primes
spec:
  application: primes
  parameters:
    below: "100000"
    faulty-attempt: "0"           # this instance plays a node with bad memory
  workspace: {size: 1Gi}          # with ReadWriteMany, the instances run on different nodes
  templates:
  - name: search
    replicas: 2
    quorum: 2                     # when the two disagree, a third is run
    container:
      image: busybox
      command:
      - sh
      - -ec
      - |
        seq 2 "$SNUG_PARAM_BELOW" | factor | awk 'NF == 2 { print $2 }' > "$SNUG_OUT/primes"
        if [ "$SNUG_ATTEMPT" = "$SNUG_PARAM_FAULTY_ATTEMPT" ]; then echo 91 >> "$SNUG_OUT/primes"; fi
  - name: count
    container:
      image: busybox
      command: [sh, -ec, 'wc -l < "$SNUG_IN/search/primes"']
  tasks:
  - {name: search, template: search}
  - {name: count, template: count, dependsOn: [search]}
