package hardware

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// cpuInfo is the fields of each processor in /proc/cpuinfo. procfs's reader leaves out an arm64 CPU's implementer and part.
type cpuInfo []map[string]string

func (t tree) cpuInfo() cpuInfo {
	var cpus cpuInfo
	for block := range strings.SplitSeq(t.Text("proc/cpuinfo"), "\n\n") {
		fields := map[string]string{}
		for line := range strings.Lines(block) {
			name, value, _ := strings.Cut(line, ":")
			fields[strings.TrimSpace(name)] = strings.Join(strings.Fields(value), " ")
		}
		cpus = append(cpus, fields)
	}
	return cpus
}

func (cpus cpuInfo) model() string {
	var models []string
	for _, cpu := range cpus {
		name := cpu["model name"]
		switch implementer, part := cpu["CPU implementer"], cpu["CPU part"]; {
		case part != "":
			name = cmp.Or(names.ArmCores[implementer+" "+part], fmt.Sprintf("Arm implementer %s, part %s", implementer, part))
		case name != "" && cpu["cpu family"] != "" && !hasPartNumber(name):
			name += fmt.Sprintf(" (family %s, model %s)", cpu["cpu family"], cpu["model"])
		}
		models = append(models, name)
	}
	return strings.Join(distinct(models), " + ")
}

// ARMv8.2 has no flag of its own, but each of these came with it or later.
var fromARMv82 = []string{"fphp", "dcpop", "sha3", "sm3", "sm4", "asimddp", "sha512", "sve"}

func (cpus cpuInfo) lacks() string {
	x86, arm := strings.Fields(cpus[0]["flags"]), strings.Fields(cpus[0]["Features"])
	switch {
	case len(x86) > 0 && !slices.Contains(x86, "avx"):
		return "AVX"
	case len(arm) > 0 && !slices.ContainsFunc(arm, func(feature string) bool { return slices.Contains(fromARMv82, feature) }):
		return "ARMv8.2"
	}
	return ""
}

// hasPartNumber is false for the names, such as "AMD EPYC", behind which hypervisors hide several generations.
func hasPartNumber(name string) bool {
	name, _, _ = strings.Cut(name, "@")
	return strings.ContainsAny(name, "0123456789")
}
