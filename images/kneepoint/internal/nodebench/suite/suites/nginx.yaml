suite: nginx
defaults:
  scope: network
  servers:
    - name: nginx
      image: toolbox
      command: [nginx, -e, stderr, -c, "{{.Dir}}/nginx.conf"]
      port: 8000
      files:
        nginx.conf: |
          daemon off;
          worker_processes auto;
          pid /tmp/nginx.pid;
          error_log stderr;
          events { worker_connections 4096; }
          http {
            access_log off;
            keepalive_requests 1000000;
            client_body_temp_path /tmp;
            fastcgi_temp_path /tmp;
            proxy_temp_path /tmp;
            scgi_temp_path /tmp;
            uwsgi_temp_path /tmp;
            server {
              listen {{.Address}} reuseport;
              return 200 "ok\n";
            }
          }
tests:
  # ab stops at -n requests too, and reserves memory for each.
  - name: ab
    image: toolbox
    command: [ab, -q, -c, "{{.Threads}}", -t, "{{.Seconds}}", -n, "{{mul .Seconds 200000}}", "http://{{.Address}}/"]
    pattern: '^Requests per second: +([\d.]+)'
    reject: 'Non-2xx responses|Failed requests: +[1-9]'
    metric: NGINX requests
    unit: requests/s
    caveat: the client has one thread, and limits the figure on all but small nodes, so don't choose hardware by it.
    better: more
  # DeathStarBench's wrk2 needs a rate that its threads divide.
  - name: wrk2
    image: wrk2
    seconds: 60
    files:
      body.lua: wrk.body = string.rep("x", 100)
    command: [wrk2|wrk, -t, "{{.Threads}}", -c, "{{.Threads}}", -d, "{{.Seconds}}s", -R, "{{mul (div 2000 .Threads) .Threads}}",
              -L, -s, "{{.Dir}}/body.lua", "http://{{.Address}}/"]
    parser: wrk2
    metric: NGINX p99.9 latency
    unit: ms
    better: less
