apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: main
          image: docker.io/library/nginx:1.28.0
          command:
            - sh
            - -c
            - |
              ulimit -Sn 1048576 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"
              [ ! -e /proc/net/if_inet6 ] || echo 'listen [::]:8080 reuseport backlog=4096;' >/tmp/ipv6.conf
              exec "$0" "$@"
            - nginx
            - -e
            - stderr
            - -c
            - /config/nginx.conf
            - -g
            - daemon off; worker_processes $(NGINX_WORKERS);
          env:
            - {name: NGINX_WORKERS, value: auto}
          ports:
            - {name: main, containerPort: 8080}
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: tmp, mountPath: /tmp}
        - name: gateway
          image: kneepoint.local/socialnetwork:0.1.0
          imagePullPolicy: IfNotPresent
          command: [socialnetwork, gateway]
          envFrom:
            - configMapRef: {name: tracing}
            - secretRef: {name: jwt}
          ports:
            - {name: metrics, containerPort: 9464}
          resources:
            requests: {cpu: 20m, memory: 32Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          startupProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 1
            failureThreshold: 900
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 40
      volumes:
        - {name: config, configMap: {name: nginx}}
        - {name: tmp, emptyDir: {}}
