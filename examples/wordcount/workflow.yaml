apiVersion: snug.dev/v1alpha1
kind: Workflow
metadata:
  name: wordcount               # `snug run` adds a suffix, so a file can be run again
spec:
  application: wordcount        # runs of one application share what is learned
  parameters: {chunks: "8"}     # $SNUG_PARAM_CHUNKS in every task
  parallelism: 4
  workspace:
    size: 1Gi                   # or claimName; optional storageClassName and accessModes
  templates:                    # a template is a task type
  - name: split
    container:
      image: busybox
      command: [sh, -c, 'for i in $(seq $SNUG_PARAM_CHUNKS); do seq ${i}0000 > $SNUG_OUT/part-$i; done']
  - name: sort
    container:
      image: busybox
      command: [sh, -c, 'sort -r $SNUG_IN/split/$SNUG_ITEM > $SNUG_OUT/sorted']
  - name: merge
    container:
      image: busybox
      command: [sh, -c, 'cat $SNUG_IN/sort/*/sorted | wc -l']
  tasks:
  - {name: split, template: split}
  - {name: sort, template: sort, forEach: {outputOf: split}}
  - {name: merge, template: merge, dependsOn: [sort]}
