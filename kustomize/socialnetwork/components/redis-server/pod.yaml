apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: main
          image: docker.io/library/redis:8.8.0
          # Redis lowers maxclients to what the limit on open files allows.
          command:
            - sh
            - -c
            - |
              ulimit -Sn 1048576 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"
              exec "$0" --dir /data --save "" --protected-mode no --repl-diskless-sync-delay 0 --maxclients 1000000 "$@"
            - redis-server
          ports:
            - {name: main, containerPort: 6379}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - {name: data, emptyDir: {}}
