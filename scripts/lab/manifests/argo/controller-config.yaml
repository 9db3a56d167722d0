apiVersion: v1
kind: ConfigMap
metadata:
  name: workflow-controller-configmap
  namespace: argo
data:
  artifactRepository: |
    archiveLogs: false
    s3:
      endpoint: seaweedfs.argo.svc:8333
      insecure: true
      region: us-east-1
      bucket: artifacts
      createBucketIfNotPresent: {}
      accessKeySecret: {name: seaweedfs, key: access-key}
      secretKeySecret: {name: seaweedfs, key: secret-key}
