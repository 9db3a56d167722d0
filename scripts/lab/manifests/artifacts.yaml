# SeaweedFS, as the artifact repository that argo/controller-config.yaml names.
# Argo's server hands out its files, given a bearer token from `kubectl create token kneepoint-step --namespace kneepoint`,
# at $ARGO_URL/artifact-files/kneepoint/workflows/WORKFLOW/NODE-ID/outputs/ARTIFACT.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: seaweedfs
  namespace: argo
spec:
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: seaweedfs
  template:
    metadata:
      labels:
        app.kubernetes.io/name: seaweedfs
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 2
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
      containers:
        - name: seaweedfs
          image: kneepoint.local/lab/seaweedfs:pinned
          args:
            - -logtostderr
            - server
            - -dir=/data
            # Only S3 listens beyond the pod.
            - -ip=127.0.0.1
            - -s3
            - -s3.ip.bind=0.0.0.0
            - -s3.port.iceberg=0
            - -master.telemetry=false
            - -master.electionTimeout=1s
            - -master.volumeSizeLimitMB=256
            - -volume.max=16
            - -volume.minFreeSpace=0
            - -volume.preStopSeconds=0
          env:
            - {name: AWS_ACCESS_KEY_ID, value: lab}
            - {name: AWS_SECRET_ACCESS_KEY, value: lab-only}
          ports:
            - {name: s3, containerPort: 8333}
          startupProbe:
            httpGet: {path: /healthz, port: s3}
            periodSeconds: 1
            failureThreshold: 300
          resources:
            requests: {cpu: 10m, memory: 128Mi}
            # A race between its parts at start-up can leave version 4.18 spinning, on the machine that is being measured.
            limits: {cpu: 100m}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: sockets, mountPath: /tmp}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: sockets, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: seaweedfs
  namespace: argo
spec:
  selector:
    app.kubernetes.io/name: seaweedfs
  ports:
    - {name: s3, port: 8333, targetPort: s3}
---
apiVersion: v1
kind: Secret
metadata:
  name: seaweedfs
  namespace: argo
stringData:
  access-key: lab
  secret-key: lab-only
