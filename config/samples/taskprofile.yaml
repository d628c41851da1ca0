# snug makes TaskProfiles itself. This is one before its first observation.
apiVersion: snug.dev/v1alpha1
kind: TaskProfile
metadata:
  name: wordcount.sort
spec:
  application: wordcount
  taskType: sort
