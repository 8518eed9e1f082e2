<?xml version="1.0"?>
<PhoronixTestSuite>
  <ResultsParser><OutputTemplate>result [@ROW@] #_RESULT_#</OutputTemplate><LineHint>result [@ROW@]</LineHint><ResultPrecision>3</ResultPrecision><AppendToArgumentsDescription>Row: @ROW@</AppendToArgumentsDescription></ResultsParser>
</PhoronixTestSuite>
