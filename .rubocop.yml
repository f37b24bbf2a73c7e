AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false
  Exclude:
    - "build*/**/*"
    - "gpu-kit/**/*"

Layout/LineLength:
  Max: 100

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes

# Arrays go by the letters of the formula that they are in.
Naming/MethodParameterName:
  MinNameLength: 1

# A test or a benchmark is a flat list of steps, which these measure as if it were logic.
Metrics:
  Exclude:
    - "bench/**/*"
    - "tests/**/*"

Style/Documentation:
  Exclude:
    - "tests/**/*"
