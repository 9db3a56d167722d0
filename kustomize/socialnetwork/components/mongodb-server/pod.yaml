apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: main
          image: docker.io/library/mongo:8.0.23
          # With 1,024 open files MongoDB serves only 409 connections, so the command raises the limit.
          command:
            - sh
            - -c
            - |
              ulimit -Sn 1048576 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"
              [ ! -e /proc/net/if_inet6 ] || set -- --ipv6 "$@"
              exec "$0" "$@"
            - mongod
            - --bind_ip_all
            - --port=27017
            - --nounixsocket
            - --quiet
            - --dbpath=/data/db
          env:
            # With the image's own value, 0, MongoDB 8 refuses to start on Linux 6.19 or later. Older kernels get the
            # same value, so that nodes can be compared. The value 1 turns off the per-CPU caches of MongoDB's allocator.
            - {name: GLIBC_TUNABLES, value: glibc.pthread.rseq=1}
          ports:
            - {name: main, containerPort: 27017}
          volumeMounts:
            - {name: data, mountPath: /data/db}
      volumes:
        - {name: data, emptyDir: {}}
