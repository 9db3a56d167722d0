# A client, and a server on another node that admits nobody once it is labelled closed=true.
apiVersion: v1
kind: Namespace
metadata: {name: lab-harshness}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: closed, namespace: lab-harshness}
spec:
  podSelector: {matchLabels: {closed: "true"}}
  policyTypes: [Ingress]
---
apiVersion: v1
kind: Pod
metadata: {name: client, namespace: lab-harshness}
spec:
  nodeName: load
  terminationGracePeriodSeconds: 0
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: main
      image: kneepoint.local/lab/busybox:pinned
      command: [busybox, sh, -c, "ulimit -Sn; exec sleep 600"]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Pod
metadata: {name: server, namespace: lab-harshness}
spec:
  nodeName: node1
  terminationGracePeriodSeconds: 0
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: main
      image: kneepoint.local/lab/busybox:pinned
      command: [busybox, httpd, -f, -p, "8080", -h, /tmp]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
