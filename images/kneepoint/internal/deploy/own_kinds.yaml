# What becomes of each kind of object in a user's application. Any other kind is refused.

# kustomize/install/step-rbac.yaml gives the deploy step its rights to these.
deployed:
  [ConfigMap, Secret, Service, ServiceAccount, Deployment, StatefulSet, DaemonSet, Job, PersistentVolumeClaim,
   NetworkPolicy, LimitRange]

# These are left out, with a note that gives the reason.
leftOut:
  the load goes straight to the Service, and a copy of the route could take real traffic:
    [Ingress, IngressRoute, Middleware, Gateway, HTTPRoute, GRPCRoute, TCPRoute, TLSRoute, Route, VirtualService,
     DestinationRule, BackendConfig, FrontendConfig, ManagedCertificate]
  an overloaded copy must not set off your alerts: [ServiceMonitor, PodMonitor, PrometheusRule, Probe, PodMonitoring]
  it would change the pods between trials: [VerticalPodAutoscaler]
  it would run during some trials and not others: [CronJob]
  the run replaces pods and saves its figures in the namespace: [PodDisruptionBudget, ResourceQuota]
  pods get no rights to the Kubernetes API: [Role, RoleBinding]

# These are refused, and the message ends with the reason.
refused:
  is cluster-wide, and a run may change only its own namespace:
    [Namespace, ClusterRole, ClusterRoleBinding, CustomResourceDefinition, PersistentVolume, StorageClass, PriorityClass,
     RuntimeClass, IngressClass, GatewayClass, APIService, CSIDriver, Node, ClusterIssuer, MutatingWebhookConfiguration,
     ValidatingWebhookConfiguration, ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding]
  "would not come back after a reset: make it a Deployment": [Pod, ReplicaSet, ReplicationController]
  could send load outside its namespace: [Endpoints, EndpointSlice]
