# Upstream's programs read their peers, stores and tracer from files, which this writes from the builtin application's settings.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      initContainers:
        - name: configure
          image: kneepoint.local/socialnetwork:0.1.0
          imagePullPolicy: IfNotPresent
          command: [socialnetwork, upstream-config, /upstream-config]
          terminationMessagePolicy: FallbackToLogsOnError
          envFrom:
            - configMapRef: {name: stores}
            - configMapRef: {name: tracing}
            - secretRef: {name: jwt}
          resources:
            requests: {cpu: 20m, memory: 32Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: upstream-config, mountPath: /upstream-config}
      volumes:
        - {name: upstream-config, emptyDir: {}}
