# This lets the `images` of any kustomization above replace the images that the guard admits, along with the pod's.
images:
  - {kind: Namespace, path: metadata/annotations/kneepoint.io\/kneepoint-image}
  - {kind: Namespace, path: metadata/annotations/kneepoint.io\/toolbox-image}
