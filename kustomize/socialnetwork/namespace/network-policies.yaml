# The stores have no passwords, so other namespaces reach only what is listed here. A node can always reach its own
# pods, so probes and kubectl port-forward need no rule.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: inside
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: workflows
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [nginx-thrift, calibration, keeper, barrier]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kneepoint}
      ports: [{port: 8080}]
---
# Prometheus may be in any namespace, or on its node's network.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics
spec:
  podSelector:
    matchLabels: {kneepoint.io/measured: "true"}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 9464}]
