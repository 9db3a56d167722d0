apiVersion: apps/v1
kind: Deployment
metadata:
  name: barrier
  labels: {app.kubernetes.io/name: barrier}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: barrier}
  template:
    metadata:
      labels: {app.kubernetes.io/name: barrier}
      # Load pods that are waiting would lose their places with the pod.
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
        karpenter.sh/do-not-disrupt: "true"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 2
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions:
                  - {key: kneepoint.io/role, operator: In, values: [load]}
      containers:
        - name: main
          image: kneepoint.local/kneepoint:0.1.0
          imagePullPolicy: IfNotPresent
          command: [kneepoint, barrier]
          env:
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 20m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          startupProbe:
            tcpSocket: {port: http}
            periodSeconds: 1
            failureThreshold: 300
          readinessProbe:
            tcpSocket: {port: http}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 40
---
apiVersion: v1
kind: Service
metadata:
  name: barrier
  labels: {app.kubernetes.io/name: barrier}
spec:
  selector: {app.kubernetes.io/name: barrier}
  ports:
    - {name: http, port: 8080, targetPort: http}
