# What a run adds to a user's own application.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: own
resources: [network-policy.yaml]
