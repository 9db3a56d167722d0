apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: main
          image: docker.io/library/memcached:1.6.39
          # The default of 1024 connections is less than the pools of three service replicas.
          command:
            - sh
            - -c
            - |
              ulimit -Sn 1048576 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"
              exec "$0" --conn-limit="$(ulimit -Sn)" "$@"
            - memcached
          ports:
            - {name: main, containerPort: 11211}
