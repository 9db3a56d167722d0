# The cluster's default is Pod Security's `restricted`. These two get what their own software needs.
apiVersion: v1
kind: Namespace
metadata:
  name: argo
  labels:
    # Argo's manifests set no seccomp profile.
    pod-security.kubernetes.io/enforce: baseline
---
apiVersion: v1
kind: Namespace
metadata:
  name: monitoring
  labels:
    # node-exporter is on the node's network.
    pod-security.kubernetes.io/enforce: privileged
