<?xml version="1.0"?>
<PhoronixTestSuite>
  <TestInformation>
    <Title>Kiln</Title>
    <AppVersion>@VERSION@</AppVersion>
    <Description>Kiln is an array library for C with OpenCL and native CPU backends. This test has the rows of the 2017 ArrayFire profile. Each result is checked before it is timed, and the figure is the median of repeated calls. A row that the device cannot run has no result; the log gives the reason.</Description>
    <ResultScale>Microseconds</ResultScale>
    <Proportion>LIB</Proportion>
    <TimesToRun>1</TimesToRun>
  </TestInformation>
  <TestProfile>
    <Version>1.0.0</Version>
    <SupportedPlatforms>Linux</SupportedPlatforms>
    <SoftwareType>Benchmark</SoftwareType>
    <TestType>Graphics</TestType>
    <License>Free</License>
    <Status>Verified</Status>
    <EnvironmentSize>30</EnvironmentSize>
    <InternalTags>OpenCL, SMP</InternalTags>
    <Maintainer>The Kiln project</Maintainer>
  </TestProfile>
  <TestSettings>
    <Option>
      <DisplayName>Device</DisplayName>
      <Identifier>device</Identifier>
      <ArgumentPrefix>--on </ArgumentPrefix>
      <Menu>
        <Entry><Name>OpenCL</Name><Value>opencl</Value></Entry>
        <Entry><Name>CPU</Name><Value>cpu</Value></Entry>
        <Entry><Name>Auto</Name><Value>auto</Value></Entry>
        <Entry><Name>OpenCL 0</Name><Value>opencl:0</Value></Entry>
        <Entry><Name>OpenCL 1</Name><Value>opencl:1</Value></Entry>
        <Entry><Name>OpenCL 2</Name><Value>opencl:2</Value></Entry>
        <Entry><Name>OpenCL 3</Name><Value>opencl:3</Value></Entry>
      </Menu>
    </Option>
    <Option>
      <DisplayName>Benchmark</DisplayName>
      <Identifier>benchmark</Identifier>
      <Menu>
        <Entry><Name>Core</Name><Value>--suite core</Value></Entry>
        <Entry><Name>Everything</Name><Value>--suite arrayfire</Value></Entry>
        <Entry><Name>@ROW@</Name><Value>@ROW@</Value></Entry>
      </Menu>
    </Option>
  </TestSettings>
</PhoronixTestSuite>
