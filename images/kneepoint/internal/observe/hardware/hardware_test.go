package hardware_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"kneepoint/images/kneepoint/internal/observe/hardware"
	"kneepoint/images/kneepoint/internal/record"
)

const (
	cpu = "sys/devices/system/cpu/"
	dmi = "sys/class/dmi/id/"

	epyc     = "vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 1\nmodel name\t: AMD EPYC 7763 64-Core Processor   \nflags\t\t: fpu avx svm\npower management:\n"
	xeon     = "cpu family\t: 6\nmodel\t\t: 106\nmodel name\t: Intel(R) Xeon(R) Platinum 8358 CPU @ 2.60GHz\nflags\t\t: fpu avx vmx\n"
	xeonVM   = "cpu family\t: 6\nmodel\t\t: 85\nmodel name\t: Intel(R) Xeon(R) CPU @ 2.80GHz\nflags\t\t: fpu avx hypervisor lahf_lm\n"
	neoverse = "BogoMIPS\t: 50.00\nFeatures\t: fp asimd fphp\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd0c\nCPU revision\t: 1\n"
)

type files map[string]string

// machine lays out proc and sys as Linux does, with each core's second thread numbered after all the first ones.
type machine struct {
	cpuInfo                      string
	sockets, cores, smt, l3Cores int
	siblingsOffline              bool
	files                        files
}

func (m machine) tree() fstest.MapFS {
	all := files{cpu + "cpufreq/.keep": "", cpu + "cpuidle/current_governor": "menu"}
	sharing := func(core, size int) string {
		first := core / size * size
		list := fmt.Sprintf("%d-%d", first, first+size-1)
		if m.smt == 2 && !m.siblingsOffline {
			list += fmt.Sprintf(",%d-%d", m.cores+first, m.cores+first+size-1)
		}
		return list
	}
	for thread := range m.cores * m.smt {
		core, folder := thread%m.cores, fmt.Sprintf("%scpu%d/", cpu, thread)
		if thread >= m.cores && m.siblingsOffline {
			all[folder+"online"] = "0"
			continue
		}
		all["proc/cpuinfo"] += fmt.Sprintf("processor\t: %d\n%s\n", thread, m.cpuInfo)
		all[folder+"topology/thread_siblings_list"] = sharing(core, 1)
		all[folder+"topology/core_siblings_list"] = sharing(core, m.cores/m.sockets)
		all[folder+"cache/index2/level"], all[folder+"cache/index2/shared_cpu_list"] = "2", sharing(core, 1)
		if m.l3Cores > 0 {
			all[folder+"cache/index3/level"], all[folder+"cache/index3/shared_cpu_list"] = "3", sharing(core, m.l3Cores)
		}
		all[fmt.Sprintf("sys/devices/system/node/node%d/cpulist", core*m.sockets/m.cores)] = sharing(core, m.cores/m.sockets)
	}
	maps.Copy(all, m.files)
	tree := fstest.MapFS{}
	for path, text := range all {
		tree[path] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return tree
}

func TestMachines(t *testing.T) {
	for name, c := range map[string]struct {
		machine machine
		want    record.Hardware
	}{
		"two EPYCs with a node of memory alone": {
			machine{epyc, 2, 32, 2, 8, false, files{
				dmi + "sys_vendor": "Dell Inc.", dmi + "product_name": "PowerEdge R6525", "sys/devices/system/node/node2/cpulist": "",
				cpu + "cpufreq/policy0/scaling_governor": "performance", cpu + "cpufreq/policy1/scaling_governor": "performance",
				cpu + "cpufreq/boost": "1", cpu + "cpuidle/current_driver": "acpi_idle",
				"proc/net/route": "Iface\tDestination\tGateway\tFlags\tRefCnt\tUse\tMetric\tMask\tMTU\n" +
					"eth0\t000200C0\t00000000\t0001\t0\t0\t0\t00FFFFFF\t0\nnet1\t00000000\t010200C0\t0003\t0\t0\t0\t00000000\t0",
				"sys/class/net/eth0/mtu": "1500", "sys/class/net/net1/mtu": "8950",
			}},
			record.Hardware{
				Machine: "Dell Inc. PowerEdge R6525", CPUModel: "AMD EPYC 7763 64-Core Processor", Sockets: 2, Cores: 32, Threads: 64, ThreadsPerCore: 2,
				L3Domains: 4, NUMANodes: 2, Governor: "performance", Boost: "on", Hypervisor: "none", IdleDriver: "acpi_idle", MTU: 8950,
			},
		},
		"a Xeon with SMT and turbo turned off": {
			machine{xeon, 1, 8, 2, 8, true, files{
				cpu + "intel_pstate/no_turbo": "1", cpu + "cpuidle/current_driver": "intel_idle", "sys/class/net/eth0/mtu": "1450",
				cpu + "cpufreq/policy0/scaling_governor": "powersave", cpu + "cpufreq/policy1/scaling_governor": "performance",
			}},
			record.Hardware{
				CPUModel: "Intel(R) Xeon(R) Platinum 8358 CPU @ 2.60GHz", Sockets: 1, Cores: 8, Threads: 8, ThreadsPerCore: 1, L3Domains: 1, NUMANodes: 1,
				Governor: "performance, powersave", Boost: "off", Hypervisor: "none", IdleDriver: "intel_idle", MTU: 1450,
			},
		},
		"a guest that polls, and hides its CPU's name": {
			machine{xeonVM, 1, 2, 2, 2, false, files{
				dmi + "sys_vendor": "Google", dmi + "product_name": "Google Compute Engine", cpu + "cpuidle/current_driver": "haltpoll",
			}},
			record.Hardware{
				Machine: "Google Compute Engine", CPUModel: "Intel(R) Xeon(R) CPU @ 2.80GHz (family 6, model 85)", Sockets: 1, Cores: 2, Threads: 4,
				ThreadsPerCore: 2, L3Domains: 1, NUMANodes: 1, Hypervisor: "kvm", IdleDriver: "haltpoll",
			},
		},
		"an Altra, which shows no L3": {
			machine{neoverse, 1, 80, 1, 0, false, files{
				dmi + "sys_vendor": "GIGABYTE", dmi + "product_name": "R272-P30-00",
				cpu + "cpufreq/policy0/scaling_governor": "ondemand", cpu + "cpufreq/policy0/boost": "0",
			}},
			record.Hardware{
				Machine: "GIGABYTE R272-P30-00", CPUModel: "Arm Neoverse-N1", Sockets: 1, Cores: 80, Threads: 80, ThreadsPerCore: 1, NUMANodes: 1,
				Governor: "ondemand", Boost: "off", Hypervisor: "none",
			},
		},
		"an arm64 core too new to have a name": {
			machine{"CPU implementer\t: 0xc0\nCPU part\t: 0xfff\n", 1, 1, 1, 0, false, nil},
			record.Hardware{CPUModel: "Arm implementer 0xc0, part 0xfff", Sockets: 1, Cores: 1, Threads: 1, ThreadsPerCore: 1, NUMANodes: 1},
		},
		"a sandbox that shows nothing": {},
	} {
		if got := hardware.Read(c.machine.tree()); got != c.want {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
	}
}

func TestHypervisors(t *testing.T) {
	const virtio, clocks = "sys/bus/virtio/devices/virtio0/device", "sys/devices/system/clocksource/clocksource0/available_clocksource"
	firmware := func(vendor, product string) files {
		return files{dmi + "sys_vendor": vendor, dmi + "product_name": product}
	}
	for _, c := range []struct {
		cpuInfo string
		files   files
		want    string
	}{
		{neoverse, firmware("Amazon EC2", "m6g.4xlarge"), "nitro"},
		{neoverse, firmware("Amazon EC2", "m8g.metal-24xl"), "none"},
		{neoverse, firmware("QEMU", "KVM Virtual Machine"), "kvm"},
		{neoverse, firmware("Microsoft Corporation", "Virtual Machine"), "hyper-v"},
		{neoverse, files{virtio: "0x0001"}, "unidentified"},
		{neoverse, files{virtio: "0x0001", dmi + "sys_vendor": "Some Cloud"}, ""},
		{xeon, firmware("Google", "Google Compute Engine"), "none"},
		{xeonVM, files{clocks: "tsc kvm-clock"}, "kvm"},
		{xeonVM, files{"sys/hypervisor/type": "xen"}, "xen"},
		{xeonVM, nil, "unidentified"},
	} {
		if got := hardware.Read(machine{c.cpuInfo, 1, 1, 1, 0, false, c.files}.tree()).Hypervisor; got != c.want {
			t.Errorf("%v: got %q, want %q", c.files, got, c.want)
		}
	}
}

func TestThisMachineAgreesWithLscpu(t *testing.T) {
	listing, err := exec.Command("lscpu", "--online", "--parse=CPU,CORE,SOCKET").Output()
	if err != nil {
		t.Skipf("lscpu: %v", err)
	}
	threads, cores, sockets := 0, map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(string(listing)) {
		if ids := strings.Split(line, ","); !strings.HasPrefix(line, "#") {
			threads++
			cores[ids[1]+","+ids[2]], sockets[ids[2]] = true, true
		}
	}
	facts := hardware.Read(os.DirFS("/"))
	t.Logf("%+v", facts)
	if facts.Threads != threads || facts.Cores != len(cores) || facts.Sockets != len(sockets) || facts.CPUModel == "" {
		t.Errorf("got %+v; lscpu has %d threads, %d cores and %d sockets", facts, threads, len(cores), len(sockets))
	}
}

func TestACPUWithoutTheInstructionsThatMongoDBNeeds(t *testing.T) {
	for cpuInfo, want := range map[string]string{"flags\t: fpu sse4_2 hypervisor": "AVX", "Features\t: fp asimd crc32": "ARMv8.2", neoverse: "", "": ""} {
		if got := hardware.Read(fstest.MapFS{"proc/cpuinfo": {Data: []byte(cpuInfo)}}).Lacks; got != want {
			t.Errorf("%q lacks %q, want %q", cpuInfo, got, want)
		}
	}
}
