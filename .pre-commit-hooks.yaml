# `--` keeps a file whose name starts with a dash from being read as a flag.
- id: stateward
  name: stateward check
  description: Check the JSON files of coding-agent workflows.
  entry: stateward check
  args: [--]
  language: rust
  files: (\.json|(^|/)stateward\.toml)$

- id: stateward-fix
  name: stateward fix
  description: Apply the safe fixes to the JSON files of coding-agent workflows, and check them.
  entry: stateward fix
  args: [--]
  language: rust
  files: (\.json|(^|/)stateward\.toml)$
