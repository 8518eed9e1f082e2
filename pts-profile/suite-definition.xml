<?xml version="1.0"?>
<PhoronixTestSuite>
  <SuiteInformation>
    <Title>Kiln @BENCHMARK@</Title>
    <Version>1.0.0</Version>
    <TestType>Graphics</TestType>
    <Description>The rows of Kiln's @SUITE@ suite, on the device that KILN_ON names, or where Kiln chooses.</Description>
    <Maintainer>The Kiln project</Maintainer>
  </SuiteInformation>
  <Execute>
    <Test>local/kiln-1.0.0</Test>
    <Arguments>--suite @SUITE@</Arguments>
    <Description>Benchmark: @BENCHMARK@</Description>
  </Execute>
</PhoronixTestSuite>
