# Opens the namespace to the workflows, whatever the application's own policies say, and otherwise only to itself.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kneepoint-workflows
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kneepoint}
        - podSelector: {}
