# nginx's resolver ignores search domains, so the Lua adds fqdn_suffix to each host name. It doesn't read resolv.conf
# either, and clusters differ in what their DNS Service is called, so each command passes on the pod's first name server.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nginx-thrift
spec:
  template:
    spec:
      containers:
        - {name: gateway, $patch: delete}
        - name: main
          image: docker.io/yg397/openresty-thrift:xenial
          command:
            - sh
            - -c
            - |
              ulimit -Sn 1048576 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"
              while read -r key server _; do
                [ "$key" != nameserver ] || { echo "resolver $server valid=10s ipv6=off;"; break; }
              done </etc/resolv.conf >/tmp/resolver.conf
              exec "$0" "$@"
            - openresty
            - -c
            - /config/nginx.conf
            - -g
            - daemon off; worker_processes $(NGINX_WORKERS);
          envFrom:
            - secretRef: {name: jwt}
          env:
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - {name: CLUSTER_DOMAIN, value: cluster.local}
            - {name: fqdn_suffix, value: .$(NAMESPACE).svc.$(CLUSTER_DOMAIN)}
          volumeMounts:
            - {name: upstream-config, mountPath: /tracer}
            - {name: lua-scripts, mountPath: /usr/local/openresty/nginx/lua-scripts}
            - {name: lua-thrift, mountPath: /usr/local/openresty/lualib/thrift}
            - {name: gen-lua, mountPath: /gen-lua}
      volumes:
        - {name: lua-scripts, configMap: {name: upstream-lua-scripts}}
        - {name: lua-thrift, configMap: {name: upstream-lua-thrift}}
        - {name: gen-lua, configMap: {name: upstream-gen-lua}}
---
# No request mix calls this front end. It sends no password, so it can't use Bitnami's MongoDB.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: media-frontend
spec:
  template:
    spec:
      containers:
        - name: main
          image: docker.io/yg397/media-frontend:xenial
          command:
            - sh
            - -c
            - |
              ulimit -Sn 1048576 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"
              while read -r key server _; do
                [ "$key" != nameserver ] || { echo "resolver $server valid=10s ipv6=off;"; break; }
              done </etc/resolv.conf >/tmp/resolver.conf
              exec "$0" "$@"
            - openresty
            - -c
            - /config/media-frontend.conf
            - -g
            - daemon off;
          env:
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - {name: CLUSTER_DOMAIN, value: cluster.local}
            - {name: fqdn_suffix, value: .$(NAMESPACE).svc.$(CLUSTER_DOMAIN)}
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: lua-scripts, mountPath: /usr/local/openresty/nginx/lua-scripts}
      volumes:
        - {name: config, configMap: {name: nginx}}
        - {name: lua-scripts, configMap: {name: upstream-media-lua}}
