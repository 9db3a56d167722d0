# A run's namespace in all but its Pod Security level.
apiVersion: v1
kind: Namespace
metadata:
  name: kp-privileged
  labels: {kneepoint.io/workflow-uid: uid, pod-security.kubernetes.io/enforce: privileged}
