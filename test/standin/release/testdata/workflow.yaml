apiVersion: snug.dev/v1alpha1
kind: Workflow
metadata:
  name: count
spec:
  application: count
  templates:
  - name: count
    container:
      image: busybox
      command: [sh, -c, 'seq 100000 | sort -r | wc -l']
  tasks:
  - {name: count, template: count, forEach: {count: 8}}
