# A step adds the node and the deadline. guard.yaml must agree with the rest.
apiVersion: v1
kind: PodTemplate
metadata:
  name: profiler
  namespace: kneepoint-profiler
template:
  metadata:
    labels:
      app.kubernetes.io/name: profiler
  spec:
    # perf must see every process, and their programs are read through /proc.
    hostPID: true
    restartPolicy: Never
    terminationGracePeriodSeconds: 5
    serviceAccountName: profiler
    # The token is mounted below instead, under a name that the guard can know.
    automountServiceAccountToken: false
    enableServiceLinks: false
    tolerations:
      - operator: Exists
    initContainers:
      - name: install
        image: kneepoint.local/kneepoint:0.1.0
        command: [kneepoint, load, install, /work]
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          runAsNonRoot: true
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
          - {name: work, mountPath: /work}
    containers:
      - name: profiler
        image: kneepoint.local/toolbox:0.1.0
        command: [/work/kneepoint, profiler, /work]
        terminationMessagePolicy: FallbackToLogsOnError
        # With no request, the pod fits on a full node, and is evicted before the application is.
        resources:
          requests: {cpu: "0", memory: "0"}
          limits: {memory: 1Gi}
        securityContext: {privileged: true, runAsUser: 0, readOnlyRootFilesystem: true}
        volumeMounts:
          - {name: work, mountPath: /work}
          - {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}
    volumes:
      - name: work
        emptyDir: {sizeLimit: 3Gi}
      - name: token
        projected:
          sources:
            - serviceAccountToken: {path: token, expirationSeconds: 3600}
            - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
