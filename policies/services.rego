# Load is sent to a Service's name, so a Service may lead only to the pods of its own namespace.
# This can't see through a proxy that an overlay runs in the namespace.
package main

deny contains message if {
	some way in ways_elsewhere
	message := sprintf("%s: could send load outside its namespace, as it %s", [subject, way])
}

ways_elsewhere contains "is an ExternalName" if external_name

ways_elsewhere contains "has no selector" if {
	input.kind == "Service"
	not external_name
	not selects_pods
}

# These would also take the traffic that the rest of the cluster sends to those addresses.
ways_elsewhere contains "has externalIPs" if {
	input.kind == "Service"
	input.spec.externalIPs[_]
}

ways_elsewhere contains "lists addresses of its own" if input.kind in {"Endpoints", "EndpointSlice"}

external_name if {
	input.kind == "Service"
	input.spec.type == "ExternalName"
}

selects_pods if input.spec.selector[_]
