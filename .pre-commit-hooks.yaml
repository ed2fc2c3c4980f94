- id: cclint
  name: cclint
  description: Check LLVM calling conventions
  entry: cclint check --quiet
  language: rust
  files: \.(td|cpp|cc|cxx|h|hpp|hh)$
  # One process loads each backend once, and checks them in parallel.
  require_serial: true
- id: cclint-installed
  name: cclint
  description: Check LLVM calling conventions with the cclint on PATH
  entry: cclint check --quiet
  language: system
  files: \.(td|cpp|cc|cxx|h|hpp|hh)$
  require_serial: true
