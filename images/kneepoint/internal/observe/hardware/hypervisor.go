package hardware

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// bareMetal is Hardware.Hypervisor on a machine that has none.
const bareMetal = "none"

// sign is text by which a hypervisor shows itself.
type sign struct{ Text, Hypervisor string }

func find(signs []sign, text string) string {
	found, _ := lo.Find(signs, func(s sign) bool { return strings.Contains(text, s.Text) })
	return found.Hypervisor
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
		find(names.Firmware, machine),
		find(names.Clocks, t.Text("sys/devices/system/clocksource/clocksource0/available_clocksource")),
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
