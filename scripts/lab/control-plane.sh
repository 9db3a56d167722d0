# shellcheck shell=bash disable=SC2154 # common.sh and state.sh set the paths and addresses.
# The control plane, cluster DNS and the registry, as plain processes on the lab's network.

pki=$state/pki
# The kubeconfig for programs inside the lab.
admin=$state/super-admin.conf

start_api_server() {
  make_credentials
  cat >admission.yaml <<END
apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
  - name: PodSecurity
    configuration:
      apiVersion: pod-security.admission.config.k8s.io/v1
      kind: PodSecurityConfiguration
      defaults: {enforce: restricted, enforce-version: latest}
END
  # The lab's data ends with it, so nothing needs to reach the disk.
  daemon etcd etcd --data-dir "$state/etcd" --unsafe-no-fsync --log-level warn
  daemon kube-apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$bridge_ip" \
    --service-cluster-ip-range "$service_cidr" --authorization-mode Node,RBAC --allow-privileged \
    --admission-control-config-file "$state/admission.yaml" \
    --client-ca-file "$pki/ca.crt" --tls-cert-file "$pki/apiserver.crt" --tls-private-key-file "$pki/apiserver.key" \
    --service-account-key-file "$pki/sa.pub" --service-account-signing-key-file "$pki/sa.key" \
    --service-account-issuer https://kubernetes.default.svc --kubelet-preferred-address-types InternalIP \
    --kubelet-client-certificate "$pki/apiserver-kubelet-client.crt" \
    --kubelet-client-key "$pki/apiserver-kubelet-client.key"
}

make_credentials() {
  local user
  cat >kubeadm.yaml <<END
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: $bridge_ip}
nodeRegistration: {name: lab, criSocket: "unix:///run/containerd/containerd.sock"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: kneepoint-lab
kubernetesVersion: v$KUBERNETES_VERSION
certificatesDir: $pki
encryptionAlgorithm: ECDSA-P256
networking: {serviceSubnet: $service_cidr}
apiServer: {certSANs: [127.0.0.1]}
END
  kubeadm init phase certs all --config kubeadm.yaml
  for user in super-admin controller-manager scheduler; do
    kubeadm init phase kubeconfig "$user" --config kubeadm.yaml --kubeconfig-dir "$state"
  done
  sed "s|https://$bridge_ip:6443|https://127.0.0.1:$API_PORT|" "$admin" >kubeconfig.new
  chmod 600 kubeconfig.new
  kubectl --kubeconfig kubeconfig.new config set-context --current --namespace kneepoint
  mv kubeconfig.new "$KUBECONFIG"
}

# The registry speaks plain HTTP and asks for no password, so the lab tries neither TLS nor pull secrets.
start_registry() {
  cat >registry.yaml <<END
version: 0.1
storage: {filesystem: {rootdirectory: $state/registry}}
http: {addr: "$registry_address"}
END
  daemon registry docker-registry serve registry.yaml
}

await_api_server() {
  local deadline=$((SECONDS + 240))
  until kubectl --kubeconfig "$admin" get --raw /readyz &>/dev/null; do
    ((SECONDS < deadline)) || die "the API server did not start: see $state/log/kube-apiserver.log"
    sleep 0.5
  done
}

start_controllers() {
  # A reset replaces dozens of pods at once, which the default request limits would spread over seconds.
  local common=(--leader-elect=false --secure-port 0 --kube-api-qps 200 --kube-api-burst 400)
  await_api_server
  kubectl --kubeconfig "$admin" create clusterrolebinding apiserver-kubelet \
    --clusterrole system:kubelet-api-admin --user kube-apiserver-kubelet-client
  daemon kube-controller-manager kube-controller-manager "${common[@]}" --kubeconfig "$state/controller-manager.conf" \
    --use-service-account-credentials --root-ca-file "$pki/ca.crt" --service-account-private-key-file "$pki/sa.key" \
    --flex-volume-plugin-dir "$state/flex-volumes"
  daemon kube-scheduler kube-scheduler "${common[@]}" --kubeconfig "$state/scheduler.conf"

  cat >Corefile <<END
cluster.local in-addr.arpa {
  bind $bridge_ip
  kubernetes {
    kubeconfig $admin
  }
}
. {
  bind $bridge_ip
  template ANY ANY {
    rcode NXDOMAIN
  }
}
END
  daemon coredns coredns -conf Corefile
}
