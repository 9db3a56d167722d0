apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: mongodb-config
spec:
  template:
    spec:
      containers:
        - name: main
          args: [--configsvr, --replSet=mongodb-config]
---
# Each pod is a shard: a replica set of one, named after the pod.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: mongodb-shard
spec:
  replicas: 3
  template:
    spec:
      containers:
        - name: main
          args: [--shardsvr, --replSet=$(POD_NAME)]
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mongos
spec:
  replicas: 3
  template:
    spec:
      containers:
        - name: main
          args: ["--configdb=mongodb-config/mongodb-config-0.mongodb-config:27017"]
