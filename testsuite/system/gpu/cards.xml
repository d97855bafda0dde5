<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0x00000003" complete_cpuset="0x00000003" nodeset="0x00000003" complete_nodeset="0x00000003" allowed_cpuset="0x00000003" allowed_nodeset="0x00000003">
    <object type="Package" os_index="0" cpuset="0x00000001" complete_cpuset="0x00000001" nodeset="0x00000001" complete_nodeset="0x00000001">
      <object type="NUMANode" os_index="0" cpuset="0x00000001" complete_cpuset="0x00000001" nodeset="0x00000001" complete_nodeset="0x00000001"/>
      <object type="Core" os_index="0" cpuset="0x00000001" complete_cpuset="0x00000001" nodeset="0x00000001" complete_nodeset="0x00000001">
        <object type="PU" os_index="0" cpuset="0x00000001" complete_cpuset="0x00000001" nodeset="0x00000001" complete_nodeset="0x00000001"/>
      </object>
      <object type="PCIDev" pci_busid="0000:02:00.0" pci_type="0300 [1a03:2000] [0000:0000] a1">
        <info name="PCIDevice" value="ASPEED Graphics Family"/>
        <object type="OSDev" name="card0" osdev_type="1"/>
      </object>
      <object type="PCIDev" pci_busid="0000:03:00.0" pci_type="0300 [1002:515e] [0000:0000] a1">
        <info name="PCIDevice" value="ES1000"/>
        <object type="OSDev" name="card1" osdev_type="1"/>
      </object>
      <object type="PCIDev" pci_busid="0000:3b:00.0" pci_type="0302 [10de:20b0] [0000:0000] a1">
        <info name="PCIDevice" value="GA100 [A100 SXM4 40GB]"/>
        <object type="OSDev" name="nvml0" osdev_type="1">
          <info name="GPUModel" value="NVIDIA A100-SXM4-40GB"/>
          <info name="NVIDIAUUID" value="GPU-aaaaaaaa-0000-0000-0000-000000000000"/>
        </object>
        <object type="OSDev" name="cuda0" osdev_type="5">
          <info name="CUDAGlobalMemorySize" value="41943040"/>
        </object>
      </object>
      <object type="PCIDev" pci_busid="0000:3c:00.0" pci_type="0680 [10de:1af1] [0000:0000] a1">
        <info name="PCIDevice" value="GA100 [A100 NVSwitch]"/>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0x00000002" complete_cpuset="0x00000002" nodeset="0x00000002" complete_nodeset="0x00000002">
      <object type="NUMANode" os_index="1" cpuset="0x00000002" complete_cpuset="0x00000002" nodeset="0x00000002" complete_nodeset="0x00000002"/>
      <object type="Core" os_index="1" cpuset="0x00000002" complete_cpuset="0x00000002" nodeset="0x00000002" complete_nodeset="0x00000002">
        <object type="PU" os_index="1" cpuset="0x00000002" complete_cpuset="0x00000002" nodeset="0x00000002" complete_nodeset="0x00000002"/>
      </object>
      <object type="PCIDev" pci_busid="0000:86:00.0" pci_type="0302 [10de:102d] [0000:0000] a1">
        <info name="PCIDevice" value="GK210GL [Tesla K80]"/>
        <object type="OSDev" name="nvml1" osdev_type="1"/>
      </object>
      <object type="PCIDev" pci_busid="0000:c1:00.0" pci_type="0380 [1002:740f] [0000:0000] a1">
        <info name="PCIDevice" value="Aldebaran"/>
        <object type="OSDev" name="card2" osdev_type="1"/>
        <object type="OSDev" name="renderD128" osdev_type="1"/>
        <object type="OSDev" name="rsmi0" osdev_type="1">
          <info name="GPUModel" value="AMD Instinct MI210"/>
          <info name="AMDUUID" value="71e2f3a4b5c6d7e"/>
          <info name="RSMIVRAMSize" value="67092480"/>
        </object>
      </object>
    </object>
  </object>
</topology>
