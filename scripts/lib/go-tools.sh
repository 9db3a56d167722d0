# shellcheck shell=bash disable=SC2154 # common.sh sets the paths.
# Installers of the tools that are built from source. Each has a module of its own, as their dependencies conflict.

# shellcheck source=scripts/lib/go-flags.sh
source "$root/scripts/lib/go-flags.sh"

# start_module MODULE@VERSION takes the shared libraries in place of the versions that the module asks for.
start_module() {
  local edits
  mapfile -t edits < <(shared_libraries | sed -E 's/(.*) (.*)/-replace=\1=\1@\2/')
  go mod init tool
  go mod edit -require "$1" "${edits[@]}"
  go mod download "${1%@*}"
}

module_folder() { go list -mod=mod -m -f '{{.Dir}}' "$1"; }

# copy_source MODULE makes the build use a copy in src, which can be edited.
copy_source() {
  cp -r --no-preserve=mode "$(module_folder "$1")" src
  go mod edit -replace "$1=./src"
}

# go_program NAME MODULE@VERSION FOLDER
install_go_program() {
  start_module "$2"
  build_tool -ldflags '-s -w' -o "bin/$1" "${2%@*}$3"
  link_programs "bin/$1"
}

# argo VERSION builds Argo's three programs and keeps its manifests.
install_argo() {
  local argo=github.com/argoproj/argo-workflows/v4
  start_module "$argo@$1"
  copy_source "$argo"
  # A module archive holds neither symbolic links nor the built web UI, and Argo needs both to compile.
  ln -s signal_darwin.go src/workflow/executor/osspecific/signal_linux.go
  mkdir -p src/ui/dist/app
  touch src/ui/dist/app/index.html
  # The shared apimachinery asks this method of a set of labels.
  echo 'func (g gjsonLabels) Lookup(label string) (string, bool) { return g.Get(label), g.Has(label) }' \
    >>src/workflow/executor/resource.go
  # The lab can reach no cloud, so it leaves out their artifact drivers and registry credentials.
  sed -i -E '/artifacts\/(azure|gcs|git|hdfs|oss)"/d; /^\tif art\.(Azure|GCS|Git|HDFS|OSS) != nil/,/^\t}/d' \
    src/workflow/artifacts/artifacts.go
  sed -i '/artifacts\/hdfs"/d; /^\tif art.HDFS != nil/,/^\t}/d' src/workflow/validate/validate.go
  sed -i -E 's|(".*/authn)/k8schain"|k8schain \1/kubernetes"|' src/workflow/controller/entrypoint/container_registry_index.go
  build_tool -ldflags "-s -w -X $argo.version=$1 -X $argo.gitTag=$1 -X $argo.gitTreeState=clean" \
    -o bin/ "$argo"/cmd/{workflow-controller,argoexec,argo}
  mv src/manifests manifests
  rm -rf src
  link_programs bin/*
}

# jaeger VERSION builds only what kustomize/monitoring/addon/jaeger-config.yaml uses, with memory as the only storage.
install_jaeger() {
  local jaeger=github.com/jaegertracing/jaeger storage=src/cmd/jaeger/internal/extension/jaegerstorage
  local components='spanmetrics|kafka|prometheusexporter|sigv4|attributes|filter|tailsampling|zipkin|remotes|adaptive|storagecleaner'
  start_module "$jaeger@$1"
  copy_source "$jaeger"
  sed -i '/mappings/d' src/cmd/jaeger/main.go
  sed -i -E "/$components/d" src/cmd/jaeger/internal/components.go
  sed -i -E '/\/v1\/factory"/d; s/\*storage.ArchiveStorage/*archiveStorage/' src/cmd/query/app/flags.go
  cat >src/cmd/query/app/archive.go <<END
package app

import "$jaeger/internal/storage/v1/api/spanstore"

type archiveStorage struct {
	Reader spanstore.Reader
	Writer spanstore.Writer
}
END
  sed -i -E '/^\t\tcase cfg.Badger/,/default case/d; /range s.config.MetricBackends/,/^\t}/d; /^\/\/ getAuthenticator/,$d
    /^\t.*".*(extensionauth|elasticsearch|prometheus|badger|cassandra|clickhouse|grpc).*"$/d' "$storage/extension.go"
  sed -i -E '/^\tif conf.IsSet\("[^m]/,/^\t}/d; /^type PrometheusConfiguration/,/^}/d
    /"time"|promcfg|elasticsearch|opensearch|prometheus|badger|cassandra|clickhouse|grpc/d' "$storage/config.go"
  build_tool -ldflags '-s -w' -o bin/ "$jaeger/cmd/jaeger"
  rm -rf src
  link_programs bin/*
}

# operator VERSION CLIENT_VERSION builds the Prometheus Operator and keeps its manifests.
install_operator() {
  local operator=github.com/prometheus-operator/prometheus-operator source
  start_module "$operator@$1"
  go mod edit -replace "$operator/pkg/client=$operator/pkg/client@$2"
  build_tool -ldflags '-s -w' -o bin/ "$operator"/cmd/{operator,prometheus-config-reloader}
  mv bin/operator bin/prometheus-operator
  source=$(module_folder "$operator")
  cp -r --no-preserve=mode "$source/example/prometheus-operator-crd" crds
  cp -r --no-preserve=mode "$source/example/rbac/prometheus-operator" manifests
  link_programs bin/*
}

# node_exporter VERSION keeps its own procfs, which it follows closely.
install_node_exporter() {
  start_module "github.com/prometheus/node_exporter@$1"
  go mod edit -dropreplace github.com/prometheus/procfs
  build_tool -ldflags '-s -w' -o bin/ github.com/prometheus/node_exporter
  link_programs bin/*
}

# prometheus prometheus|promtool MODULE_VERSION VERSION keeps its own client_golang, whose newer API promtool can't call.
install_prometheus() {
  start_module "github.com/prometheus/prometheus@$2"
  go mod edit -dropreplace github.com/prometheus/client_golang
  build_tool -ldflags "-s -w -X github.com/prometheus/common/version.Version=$3" -o bin/ "github.com/prometheus/prometheus/cmd/$1"
  link_programs bin/*
}
