package main

test_pinned_images_pass if {
	every image in [
		"localhost:5000/redis:8.2.1",
		"redis@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef",
		"mirror.example.com/yg397/openresty-thrift:xenial",
	] {
		allowed(with_pod("containers/0/image", image))
	}
}

test_moving_images_fail if {
	every image in ["redis", "redis:latest", "redis:alpine", "redis:8-latest", "localhost:5000/redis", "ubuntu:xenial"] {
		refused(with_pod("containers/0/image", image), "not pinned")
	}
}

test_init_container_images_count if refused(with_pod("initContainers", [{"name": "clone", "image": "alpine/git"}]), "not pinned")

test_step_images_count if refused(with_step("container/image", "tool"), "template seed: image tool")

test_image_parameters_are_checked_at_their_default if {
	templated := with_step("container/image", "{{workflow.parameters.k6-image}}")
	allowed(put(templated, "/spec/arguments", {"parameters": [{"name": "k6-image", "value": "grafana/k6:1.0.0"}]}))
	refused(put(templated, "/spec/arguments", {"parameters": [{"name": "k6-image", "value": "grafana/k6"}]}), "k6-image")
}

test_image_settings_are_checked if {
	settings := {"kind": "ConfigMap", "metadata": {"name": "kneepoint.settings", "namespace": "kneepoint"}}
	allowed(put(settings, "/data", {"k6-image": "grafana/k6:1.0.0", "registry": "example.com"}))
	refused(put(settings, "/data", {"k6-image": "grafana/k6"}), "k6-image")
}
