# An arm64 kernel gives only a core's implementer and part.
armCores:
  0x41 0xd08: Arm Cortex-A72
  0x41 0xd0c: Arm Neoverse-N1
  0x41 0xd40: Arm Neoverse-V1
  0x41 0xd49: Arm Neoverse-N2
  0x41 0xd4f: Arm Neoverse-V2
  0x41 0xd84: Arm Neoverse-V3
  0x41 0xd8e: Arm Neoverse-N3
  0x43 0x0af: Cavium ThunderX2
  0x46 0x001: Fujitsu A64FX
  0x48 0xd01: HiSilicon Kunpeng-920
  0x50 0x000: APM X-Gene or Ampere eMAG
  0x6d 0xd49: Microsoft Azure Cobalt 100
  0xc0 0xac3: Ampere-1
  0xc0 0xac4: Ampere-1a

# Text by which a hypervisor shows itself, in the firmware's name for the machine or among its clocks. The first match counts.
firmware:
  - {text: Amazon EC2, hypervisor: nitro}
  - {text: Google Compute Engine, hypervisor: kvm}
  - {text: Microsoft Corporation Virtual Machine, hypervisor: hyper-v}
  - {text: VMware, hypervisor: vmware}
  - {text: VirtualBox, hypervisor: virtualbox}
  - {text: Parallels, hypervisor: parallels}
  - {text: Apple Virtualization, hypervisor: apple}
  - {text: Xen, hypervisor: xen}
  - {text: KVM, hypervisor: kvm}
  - {text: QEMU, hypervisor: kvm}
  - {text: OpenStack, hypervisor: kvm}
  - {text: Cloud Hypervisor, hypervisor: kvm}
clocks:
  - {text: kvm-clock, hypervisor: kvm}
  - {text: hyperv, hypervisor: hyper-v}
  - {text: xen, hypervisor: xen}
