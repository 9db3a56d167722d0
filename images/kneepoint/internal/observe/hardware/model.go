package hardware

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// armCores names the server cores by implementer and part, which is all that an arm64 kernel says of them.
var armCores = map[[2]string]string{
	{"0x41", "0xd08"}: "Arm Cortex-A72",
	{"0x41", "0xd0c"}: "Arm Neoverse-N1",
	{"0x41", "0xd40"}: "Arm Neoverse-V1",
	{"0x41", "0xd49"}: "Arm Neoverse-N2",
	{"0x41", "0xd4f"}: "Arm Neoverse-V2",
	{"0x41", "0xd84"}: "Arm Neoverse-V3",
	{"0x41", "0xd8e"}: "Arm Neoverse-N3",
	{"0x43", "0x0af"}: "Cavium ThunderX2",
	{"0x46", "0x001"}: "Fujitsu A64FX",
	{"0x48", "0xd01"}: "HiSilicon Kunpeng-920",
	{"0x50", "0x000"}: "APM X-Gene or Ampere eMAG",
	{"0x6d", "0xd49"}: "Microsoft Azure Cobalt 100",
	{"0xc0", "0xac3"}: "Ampere-1",
	{"0xc0", "0xac4"}: "Ampere-1a",
}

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
			name = cmp.Or(armCores[[2]string{implementer, part}], fmt.Sprintf("Arm implementer %s, part %s", implementer, part))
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
