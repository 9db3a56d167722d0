# The calibration server, as a user would deploy it. It serves 200 requests a second.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: server
spec:
  selector:
    matchLabels: {app: server}
  template:
    metadata:
      labels: {app: server}
    spec:
      nodeSelector: {kubernetes.io/hostname: node3}
      containers:
        - name: server
          image: kneepoint.local/kneepoint:0.1.0
          command: [kneepoint, calibration, --capacity, "200"]
          resources:
            limits: {cpu: "1"}
---
apiVersion: v1
kind: Service
metadata:
  name: server
spec:
  selector: {app: server}
  ports:
    - {port: 80, targetPort: 8080}
