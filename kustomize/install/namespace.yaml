# Holds the saved results, so deleting it deletes them. Apply it before the rest.
apiVersion: v1
kind: Namespace
metadata:
  name: kneepoint
  labels:
    app.kubernetes.io/part-of: kneepoint
    pod-security.kubernetes.io/enforce: baseline
