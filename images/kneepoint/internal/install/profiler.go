package install

import (
	"cmp"
	"errors"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// profiler renders the optional install, with the images and the pull secret that the workflows' steps have.
func profiler(tree filesys.FileSystem, defaults map[string]string) (resmap.ResMap, error) {
	objects, err := build(tree, "/kustomize/profiler")
	if err != nil {
		return nil, err
	}
	for _, object := range objects.Resources() {
		for setting, list := range map[string]string{"kneepoint-image": "initContainers", "toolbox-image": "containers"} {
			switch image := defaults[setting]; {
			case image == "":
			case object.GetKind() == "Namespace":
				err = errors.Join(err, object.PipeE(yaml.SetAnnotation("kneepoint.io/"+setting, image)))
			case object.GetKind() == "PodTemplate":
				err = errors.Join(err, object.PipeE(yaml.Lookup("template", "spec", list, "0"), yaml.SetField("image", quoted(image))))
			}
		}
		if object.GetKind() == "PodTemplate" {
			pod, lookupErr := object.Pipe(yaml.Lookup("template", "spec"))
			err = cmp.Or(err, lookupErr, usePullSecret(pod, defaults))
		}
	}
	return objects, err
}
