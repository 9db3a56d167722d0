# As under kube-prometheus v0.18.0, only its own parts may reach Prometheus. `make install` has to let our steps in.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: prometheus-k8s
  namespace: monitoring
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/component: prometheus
      app.kubernetes.io/instance: k8s
      app.kubernetes.io/name: prometheus
      app.kubernetes.io/part-of: kube-prometheus
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app.kubernetes.io/name: prometheus}}
      ports: [{port: 9090}, {port: 8080}]
    - from:
        - podSelector: {matchLabels: {app.kubernetes.io/name: prometheus-adapter}}
        - podSelector: {matchLabels: {app.kubernetes.io/name: grafana}}
      ports: [{port: 9090}]
  egress: [{}]
