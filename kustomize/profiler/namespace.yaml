apiVersion: v1
kind: Namespace
metadata:
  name: kneepoint-profiler
  labels:
    pod-security.kubernetes.io/enforce: privileged
  # The only images that guard.yaml admits.
  annotations:
    kneepoint.io/kneepoint-image: kneepoint.local/kneepoint:0.1.0
    kneepoint.io/toolbox-image: kneepoint.local/toolbox:0.1.0
