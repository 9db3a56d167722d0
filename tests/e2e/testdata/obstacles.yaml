apiVersion: v1
kind: LimitRange
metadata: {name: small, namespace: kneepoint}
spec:
  limits:
    - {type: Container, default: {cpu: 300m}, defaultRequest: {cpu: 10m}}
---
apiVersion: v1
kind: Service
metadata: {name: guarded, namespace: argo}
spec:
  selector: {app: guarded}
  ports: [{port: 9090}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: guarded, namespace: argo}
spec:
  podSelector: {matchLabels: {app: guarded}}
  policyTypes: [Ingress]
