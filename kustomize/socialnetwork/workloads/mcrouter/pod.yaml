apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: main
          image: quay.io/evryfs/docker-mcrouter:0.40.0-8
          command:
            - sh
            - -c
            - |
              ulimit -Sn 1048576 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"
              exec "$0" "$@"
            - mcrouter
            - --port=5000
            - --asynclog-disable
            - --async-dir=/tmp
            - --stats-root=/tmp
            - --debug-fifo-root=/tmp
          args:
            # A restore empties the caches.
            - --enable-flush-cmd
            # Routed as upstream routes: every server holds every key, and each router reads from one of them.
            - >-
              --config-str={"pools": {"cache": {"servers": $(SERVERS)}},
              "route": {"type": "OperationSelectorRoute", "default_policy": "AllFastestRoute|Pool|cache",
              "operation_policies": {"get": "LatestRoute|Pool|cache", "gets": "LatestRoute|Pool|cache"}}}
          env:
            - {name: SERVERS, value: "[]"}
          ports:
            - {name: main, containerPort: 5000}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
