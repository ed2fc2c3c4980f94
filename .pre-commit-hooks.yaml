- id: cclint
  name: cclint
  description: Check LLVM calling conventions
  entry: cclint check --quiet
  language: rust
  files: \.td$
  # One process loads each backend once, and checks them in parallel.
  require_serial: true
