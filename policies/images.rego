# An image that can change between two runs makes them incomparable.
package main

deny contains message if {
	some pod in pods
	some container in pod.containers

	# An image that comes from a parameter is checked at its default, below.
	not contains(container.image, "{{")
	not pinned(container.image)
	message := sprintf("%s: image %s is not pinned; give a numbered tag or a digest", [pod.subject, container.image])
}

deny contains message if {
	some parameter in workflow.arguments.parameters
	regex.match(`(^|-)image$`, parameter.name)
	parameter.value != ""
	not pinned(parameter.value)
	message := sprintf("%s: parameter %s defaults to %s, which is not pinned", [subject, parameter.name, parameter.value])
}

deny contains message if {
	subject == "ConfigMap/kneepoint.settings"
	some name, image in input.data
	endswith(name, "-image")
	not pinned(image)
	message := sprintf("%s: setting %s is %s, which is not pinned", [subject, name, image])
}

pinned(image) if regex.match(`@sha256:[0-9a-f]{64}$`, image)

pinned(image) if {
	tag := regex.find_n(`:[\w.-]+$`, image, 1)[0]
	regex.match(`[0-9]`, tag)
	not contains(tag, "latest")
}

pinned(image) if strings.any_suffix_match(image, unversioned_images)
