apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: main
          image: docker.io/deathstarbench/social-network-microservices:0.4.1
          workingDir: /social-network-microservices
          volumeMounts:
            - {name: upstream-config, mountPath: /social-network-microservices/config}
