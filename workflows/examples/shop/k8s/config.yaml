apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  # Checking a password is slow by design, which makes an order the costly request.
  passwords: |
    demo:$6$rounds=12000$shop$VVYRR77M0N6IDwphVxSpLUnEbxzCqWBDcgIfOWt1iBuv9YmDvWZmkIqUY6lOOAsGgFdZz0ZbULGXyaiYFoLn6.
  nginx.conf: |
    daemon off;
    user nginx nginx;
    pid /tmp/nginx.pid;
    worker_rlimit_nofile 16384;
    events { worker_connections 16000; }
    http {
      access_log off;
      default_type application/json;
      client_body_temp_path /tmp/body;
      proxy_temp_path /tmp/proxy;
      fastcgi_temp_path /tmp/fastcgi;
      uwsgi_temp_path /tmp/uwsgi;
      scgi_temp_path /tmp/scgi;
      server {
        listen 8080 backlog=4096;
        location = /items { return 200 '{"items": [1, 2, 3]}'; }
        location ~ ^/items/([0-9]+)$ { return 200 '{"item": $1}'; }
        location = /orders {
          auth_basic shop;
          auth_basic_user_file /etc/shop/passwords;
          try_files /absent @accepted;
        }
        location @accepted { return 201 '{"accepted": true}'; }
      }
    }
