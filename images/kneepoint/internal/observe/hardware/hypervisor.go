package hardware

import (
	"cmp"
	"slices"
	"strings"
)

// bareMetal is Hardware.Hypervisor on a machine that has none.
const bareMetal = "none"

// sign is text by which a hypervisor shows itself.
type sign struct{ text, hypervisor string }

var (
	firmwareSigns = []sign{
		{"Amazon EC2", "nitro"}, {"Google Compute Engine", "kvm"}, {"Microsoft Corporation Virtual Machine", "hyper-v"},
		{"VMware", "vmware"}, {"VirtualBox", "virtualbox"}, {"Parallels", "parallels"}, {"Apple Virtualization", "apple"},
		{"Xen", "xen"}, {"KVM", "kvm"}, {"QEMU", "kvm"}, {"OpenStack", "kvm"}, {"Cloud Hypervisor", "kvm"},
	}
	clockSigns = []sign{{"kvm-clock", "kvm"}, {"hyperv", "hyper-v"}, {"xen", "xen"}}
)

func find(signs []sign, text string) string {
	for _, s := range signs {
		if strings.Contains(text, s.text) {
			return s.hypervisor
		}
	}
	return ""
}

func (t tree) machine() string {
	vendor, product := t.Text("sys/class/dmi/id/sys_vendor"), t.Text("sys/class/dmi/id/product_name")
	if strings.HasPrefix(product, vendor) {
		return product
	}
	return strings.TrimSpace(vendor + " " + product)
}

func (t tree) hypervisor(cpus cpuInfo) string {
	machine := t.machine()
	named := cmp.Or(
		t.Text("sys/hypervisor/type"),
		find(firmwareSigns, machine),
		find(clockSigns, t.Text("sys/devices/system/clocksource/clocksource0/available_clocksource")),
	)
	if flags, x86 := cpus[0]["flags"]; x86 {
		if slices.Contains(strings.Fields(flags), "hypervisor") {
			return cmp.Or(named, "unidentified")
		}
		// A guest can be told to hide the flag, but a cloud's bare metal has the firmware name of its guests.
		return cmp.Or(t.Text("sys/hypervisor/type"), bareMetal)
	}
	// An arm64 CPU has no such flag, which leaves the firmware's word and the devices.
	virtio := len(t.glob("sys/bus/virtio/devices/*")) > 0
	switch {
	case named == "nitro" && strings.Contains(machine, ".metal"):
		return bareMetal
	case named != "":
		return named
	case machine != "" && !virtio:
		return bareMetal
	case machine == "" && virtio:
		return "unidentified"
	}
	return ""
}
