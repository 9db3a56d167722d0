# The templates and their rights. The kustomization one folder up adds the monitoring that they need.
# namespace.yaml is left out, so that deleting these objects never deletes the results that are saved in the namespace.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kneepoint
labels:
  - pairs: {app.kubernetes.io/part-of: kneepoint}
configurations:
  - image-parameters.yaml
resources:
  - step-rbac.yaml
  - load-rbac.yaml
  - client-rbac.yaml
  - guards.yaml
  - ../../workflows
