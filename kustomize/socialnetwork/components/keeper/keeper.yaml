apiVersion: apps/v1
kind: Deployment
metadata:
  name: keeper
  labels: {app.kubernetes.io/name: keeper}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: keeper}
  template:
    metadata:
      labels: {app.kubernetes.io/name: keeper}
      # The snapshot is lost with the pod.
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
          image: kneepoint.local/socialnetwork:0.1.0
          imagePullPolicy: IfNotPresent
          command: [socialnetwork, keeper, --dir, /snapshot]
          envFrom:
            - configMapRef: {name: stores}
          env:
            # A reset empties the stores, so the keeper touches none outside its own namespace.
            - name: STORES_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 20m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 40
          volumeMounts:
            - {name: snapshot, mountPath: /snapshot}
      volumes:
        - {name: snapshot, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: keeper
  labels: {app.kubernetes.io/name: keeper}
spec:
  selector: {app.kubernetes.io/name: keeper}
  ports:
    - {name: http, port: 8080, targetPort: http}
