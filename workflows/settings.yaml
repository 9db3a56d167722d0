# The cluster's settings: the templates' parameters that are set at install, and so are left off Argo's submit form.
# The check step lays them under a workflow's own parameters. The line above each is its description in the manual.
apiVersion: v1
kind: ConfigMap
metadata:
  name: kneepoint.settings
data:
  # The Prometheus that scrapes the Pushgateway.
  prometheus-url: http://prometheus-k8s.monitoring.svc:9090
  # Secret with the key token, or username and password, for Prometheus.
  prometheus-secret: ""
  # The Pushgateway that takes the trials' figures. It must need no credentials.
  pushgateway-url: http://pushgateway.monitoring.svc:9091
  # Grafana to annotate, such as http://grafana.monitoring.svc:3000. Empty pushes no annotations.
  grafana-url: ""
  # Secret with the key token, or username and password, for Grafana.
  grafana-secret: ""
  # URL that receives traces over OTLP/HTTP, or none.
  otlp-endpoint: http://jaeger.monitoring.svc:4318
  # Jaeger's query API, from which each trial's traces are sampled, or none. It must need no credentials.
  jaeger-url: http://jaeger.monitoring.svc:16686
  # Grafana's address in a browser, for the link to the run's dashboard. The default suits a port-forward.
  grafana-link: http://localhost:3000
  # Jaeger's address in a browser, for the dashboards' links.
  jaeger-link: http://localhost:16686
  # Argo's address in a browser, for the links to a run's workflow and report. The dashboards assume the namespace kneepoint.
  argo-link: https://localhost:2746
  # DNS domain of the cluster. Only upstream's nginx and Bitnami's charts use it.
  cluster-domain: cluster.local
  # Image of app=builtin, and of the keeper, which prepares and resets the data of app=upstream too. make install sets it.
  socialnetwork-image: kneepoint.local/socialnetwork:0.1.0
  # Any image with wrk2 on its PATH, as wrk or wrk2.
  wrk2-image: docker.io/deathstarbench/wrk2-client:0.2.0
  # Any image with k6 on its PATH.
  k6-image: docker.io/grafana/k6:1.8.1
  # Any image with helm on its PATH. Only stores=bitnami and your own charts use it.
  helm-image: docker.io/alpine/helm:3.19.0
  # Image of Debian's tools and servers. make install sets it.
  toolbox-image: kneepoint.local/toolbox:0.1.0
  # Any image with memtier_benchmark on its PATH.
  memtier-image: docker.io/redis/memtier_benchmark:2.3.0
  # Any image with fortio on its PATH.
  fortio-image: docker.io/fortio/fortio:1.75.2
  # The official Cassandra image, or one laid out like it.
  cassandra-image: docker.io/library/cassandra:5.0.8
  # Replacement images by short name, such as mongo=example.com/mongo:7.0.14.
  images: ""
  # Mirror that replaces the host of third-party images, other than those in images, such as registry.example.com/mirror.
  registry: ""
  # URL of a .tar.gz of DeathStarBench's pinned commit, for app=upstream on a closed network.
  upstream-source: ""
  # URL of a mirror of Bitnami's charts, for stores=bitnami on a closed network.
  charts: ""
