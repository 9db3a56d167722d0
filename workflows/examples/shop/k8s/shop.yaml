apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
        - name: nginx
          image: docker.io/library/nginx:1.28.0
          command: [nginx, -e, stderr, -c, /etc/shop/nginx.conf]
          ports:
            - {name: http, containerPort: 8080}
          resources:
            # This limit is the bottleneck that a run should find.
            limits: {cpu: 100m, memory: 128Mi}
          volumeMounts:
            - {name: config, mountPath: /etc/shop}
      volumes:
        - {name: config, configMap: {name: shop}}
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  selector: {app: shop}
  ports:
    - {port: 80, targetPort: http}
