apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: records-
spec:
  workflowTemplateRef: {name: records}
